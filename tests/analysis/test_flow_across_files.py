"""`flows.c` as three linked files: its users, the functions that they share, and the sinks."""

import re
from pathlib import Path

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.model import all_functions
from ll_lsp.model.program import LinkedFile, Program
from ll_lsp.syntax import ast
from tests.compilers import clang

SOURCE = (Path(__file__).parents[1] / "programs" / "flows.c").read_text()
SHARED = re.compile(r"^static (void[^{]*)(\{.*)", re.MULTILINE)
SINKS = "".join(f"void end_{x}(void *); void sink_{x}(void *p) {{ end_{x}(p); }}\n" for x in "ab")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_source_reaches_only_its_own_end(tmp_path, level):
    shared = "void *src_a(void);\n" + "\n".join(map("".join, SHARED.findall(SOURCE)))
    texts = []
    for name, source in {"a.c": SHARED.sub(r"\1;", SOURCE), "b.c": shared, "c.c": SINKS}.items():
        (tmp_path / name).write_text(source)
        texts.append(clang(tmp_path / name, level))
    traced = 0
    for first in range(2):
        ordered = [texts[first], *texts[:first], *texts[first + 1 :]]
        program = Program([LinkedFile.of_text(str(n), text) for n, text in enumerate(ordered)])
        (module,) = program.files[0].document.modules
        calls = [call for function in all_functions(module) for call in function.all(ast.Call)]
        for call in (each for each in calls if each.callee_name.startswith("@src_")):
            with program.linked():
                found = trace(module, call, False)
            ends = [name for name in found.declarations if name.startswith(("@end_", "@sink_"))]
            assert ends == [call.callee_name.replace("src", "end")], call.function.name
            # Once it is not `static`, a file outside the program could call `outp` too.
            assert found.complete == (call.function.name != "@outp"), call.function.name
            traced += 1
    assert traced == 15
