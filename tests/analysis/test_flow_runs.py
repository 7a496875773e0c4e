"""No complete trace misses a flow that a run shows. `LL_LSP_FLOW_SEEDS=FIRST:END` runs others."""

import os
import subprocess
from collections import defaultdict

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.model import Argument, Document, Instruction, all_functions
from ll_lsp.syntax import ast
from tests.analysis import flow_programs
from tests.llvm_tools import tool

SEEDS = range(*map(int, os.environ.get("LL_LSP_FLOW_SEEDS", "0:5").split(":")))
BUDGET = 10_000


def compiled(path, source, level):
    command = [tool("clang"), "-S", "-emit-llvm", "-w", "-fno-strict-aliasing", level, "-xc", "-"]
    subprocess.run([*command, "-o", path], input=source, text=True, check=True)
    return path


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_flows_that_happen_are_found(tmp_path, level):
    source = flow_programs.HEADER + "".join(map(flow_programs.program, SEEDS))
    programs = compiled(tmp_path / "programs.ll", source, level)
    runtime = compiled(tmp_path / "runtime.ll", flow_programs.runtime(SEEDS), "-O0")
    command = [tool("lli"), "-O0", f"--extra-module={programs}", runtime]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    partners = defaultdict(set)
    for seed, origin, sink in map(str.split, set(output.splitlines())):
        partners[seed, f"@source{origin}"].add(f"@sink{sink}")
        partners[seed, f"@sink{sink}"].add(f"@source{origin}")

    (module,) = Document(programs.read_text()).modules
    calls = defaultdict(list)
    for function in all_functions(module):
        for call in function.all(ast.Call):
            calls[function.name.rpartition("_")[2], call.callee_name].append(call)
    complete = 0
    for (seed, name), expected in sorted(partners.items()):
        backward = name.startswith("@sink")
        starts = [
            call.operand(call.node.arguments[0].value).definition if backward else call
            for call in calls[seed, name]
        ]
        values = [start for start in starts if isinstance(start, Argument | Instruction)]
        traces = [trace(module, value, backward, BUDGET) for value in values]
        if all(each.complete for each in traces):
            complete += 1
            assert expected <= {n for each in traces for n in each.declarations}, (seed, name)
    print(f"{complete} of {len(partners)} are complete")
    assert complete > len(partners) / 2
