import pytest

from ll_lsp.toolchain import Tool, Toolchain, ToolError, finding
from tests.fake_tools import fake_tool


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """The only folder that is searched, beside a stand-in for Homebrew's."""
    monkeypatch.setenv("PATH", f".:{tmp_path}/on path")
    monkeypatch.setattr(finding, "PACKAGE_FOLDERS", [f"{tmp_path}/brew/llvm*/bin"])
    monkeypatch.chdir(tmp_path)
    return tmp_path / "on path"


@pytest.mark.parametrize(
    ("wanted", "name"), [(14, "opt-14"), (15, "opt"), (18, "opt"), (19, "opt-20"), (22, "opt-20")]
)
async def test_the_files_release_comes_first_and_then_a_newer(on_path, wanted, name):
    for each, release in {"opt": 18, "opt-14": 14, "opt-18": 18, "opt-20": 20}.items():
        fake_tool(on_path, each, release=release)
    assert (await Toolchain().find("opt", wanted)).path == str(on_path / name)


async def test_homebrews_folder(on_path, tmp_path):
    path = fake_tool(tmp_path / "brew/llvm@19/bin", "llc", release=19)
    assert await Toolchain().find("llc") == Tool(path, 19)


@pytest.mark.parametrize("folder", ["my build", "my build/bin"])
async def test_the_users_folder_wins(on_path, tmp_path, monkeypatch, folder):
    fake_tool(on_path, "opt")
    path = fake_tool(tmp_path / "my build/bin", "opt", release=17)
    monkeypatch.chdir(on_path)
    assert await Toolchain(folder, base=tmp_path).find("opt", 22) == Tool(path, 17)


async def test_programs_of_one_installation_go_together(on_path, tmp_path):
    fake_tool(on_path, "lli")
    own = fake_tool(tmp_path / "fork", "lli")
    (on_path / "opt").symlink_to(fake_tool(tmp_path / "fork", "opt"))
    assert (await Toolchain().beside(await Toolchain().find("opt"), "lli")).path == own


async def test_a_missing_program_says_what_to_install_or_set(on_path, tmp_path):
    fake_tool(tmp_path, "opt")  # In the current folder.
    with pytest.raises(ToolError, match=r"cannot find `opt`; install LLVM .* set `llvmPath`"):
        await Toolchain().find("opt")
    with pytest.raises(ToolError, match="has no `lli`; set `--llvm-path`"):
        await Toolchain(str(tmp_path), "--llvm-path").find("lli")
    with pytest.raises(ToolError, match="opt is not a folder"):
        await Toolchain("opt").find("opt")


@pytest.mark.parametrize("release", [14, 22])
async def test_debians_packages(release):
    assert (await Toolchain().find("FileCheck", release)).release == release
