import pytest

from ll_lsp.toolchain import Tool
from ll_lsp.toolchain.pass_names import PassName, pass_names
from tests.fake_tools import CRASHES, fake_tool
from tests.llvm_tools import tool


@pytest.mark.parametrize("release", [14, 22])
async def test_passes_come_with_their_units_and_parameters(release):
    found = await pass_names(Tool(tool("opt", release), release))
    by_name = {each.name: each for each in found}
    assert PassName("print<loops>", "Function", ()) in found
    assert by_name["print<stack-lifetime>"].parameters == ("may", "must")
    assert "O2" in by_name["loop-unroll"].parameters
    assert by_name["licm"].unit == "Loop"
    assert not {"domtree", "machinelicm"} & by_name.keys()


async def test_an_opt_that_fails_lists_none(tmp_path):
    assert await pass_names(Tool(fake_tool(tmp_path, "opt", CRASHES), 22)) == []
