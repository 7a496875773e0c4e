"""Runs one test under real lit."""

import contextlib
import importlib.util
import json
import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.toolchain.finding import Toolchain
from ll_lsp.toolchain.lit_tests.builds import Suite, llvm_lit_of, suite_of
from ll_lsp.toolchain.lit_tests.copies import copy_of, is_safe_in_commands
from ll_lsp.toolchain.running import ToolError, run
from ll_lsp.workspace.files import text_on_disk

SECONDS = 600
TRACEBACK = lazy.regex(r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)*", re.MULTILINE)
"""All that Python prints of an exception but its last line, which has the cause."""

_INSIDE_LIT = Path(__file__).with_name("inside_lit.py")
_COLOUR = lazy.regex(r"\x1b\[[0-9;]*m")
_MAX_OUTPUT = 1_000_000


class Report(NamedTuple):
    code: str
    """lit's own, such as `PASS` or `XFAIL`."""
    output: str
    """It names the test by its own path, even if a copy ran."""
    seconds: float
    config: Path | None
    """None for the minimal one."""


async def run_test(test: Path | None, text: str, toolchain: Toolchain, release: int) -> Report:
    """Runs `text` as if it were saved in `test`. Raises `ToolError` if lit gives no verdict."""
    suite = suite_of(test, toolchain) if test and test.exists() else None
    lit = _lit(suite, toolchain)
    # `LIT_OPTS` may filter the test out, or have lit rewrite it.
    environment = {"PATH": await search_path(suite, toolchain, release), "LIT_OPTS": ""}
    with tempfile.TemporaryDirectory(prefix="ll-lsp-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        is_usable = test and is_safe_in_commands(test) and _is_saved(test, text)
        source = test if test and is_usable else copy_of(test, text, scratch)
        own = scratch / "suite"
        if test and suite:
            _configure(own, "project", _project_options(test, source, suite, own))
        else:
            features = await _features(toolchain, release)
            _configure(own, "minimal", {"source": str(source), "features": features})
        target, results = own if suite else own / source.name, scratch / "results.json"
        command = [*lit, "-j1", f"-Doutput_limit={_MAX_OUTPUT}", "-o", str(results), str(target)]
        outcome = await run(command, seconds=SECONDS, cwd=own, environment=environment)
        config = suite and (suite.site_config or suite.config)
        if outcome.exceeded:
            raise ToolError(f"lit {outcome.ending}")
        verdicts = json.loads(text_on_disk(results) or "{}").get("tests")
        if not verdicts:
            raise ToolError(_why_no_verdict(outcome.stderr, suite))
        output = _COLOUR.sub("", verdicts[0]["output"] or "")
        output = output.replace(str(source), str(test or source.name))
        return Report(verdicts[0]["code"], output, outcome.seconds, config)


async def search_path(suite: Suite | None, toolchain: Toolchain, release: int) -> str:
    """A project's tests get its build, and then what they would get in a terminal, unless the
    user chose a toolchain."""
    tools = [str(toolchain.chosen_folder)] if toolchain.chosen_folder else []
    with contextlib.suppress(ToolError) if suite else contextlib.nullcontext():
        opt = await toolchain.find("opt", release)
        tools += [os.path.dirname(os.path.realpath(opt.path)), os.path.dirname(opt.path)]
    # An installation of LLVM often lacks FileCheck, `not` and `count`.
    filecheck = toolchain.first("FileCheck") or Toolchain().first("FileCheck")
    last = [os.path.dirname(os.path.realpath(filecheck))] if filecheck else []
    built = [str(suite.build / "bin")] if suite and suite.build else []
    users = os.get_exec_path()
    folders = [*users, *tools] if suite and not toolchain.folder else [*tools, *users]
    return os.pathsep.join([*built, *folders, *last])


def _is_saved(test: Path, text: str) -> bool:
    return text_on_disk(test).replace("\r\n", "\n") == text


def _lit(suite: Suite | None, toolchain: Toolchain) -> list[str]:
    if llvm_lit := suite and suite.build and llvm_lit_of(suite.build):
        return [str(llvm_lit)] if llvm_lit.suffix != ".py" else [sys.executable, str(llvm_lit)]
    for tools in (toolchain, Toolchain()):
        if found := tools.first("llvm-lit") or tools.first("lit"):
            return [found]
    if importlib.util.find_spec("lit"):
        return [sys.executable, "-c", "from lit.main import main; main()"]
    raise ToolError(
        f"cannot find lit; install it (`pipx install lit`), or set `{toolchain.setting}` to a "
        "build of LLVM that has `llvm-lit`"
    )


def _configure(folder: Path, function: str, options: dict[str, object]) -> None:
    folder.mkdir()
    (folder / "lit.cfg").write_text(
        f"import runpy\nconfig.test_exec_root = {str(folder)!a}\n"
        f"runpy.run_path({str(_INSIDE_LIT)!a})[{function!a}](config, lit_config, **{options!a})\n"
    )


def _project_options(test: Path, source: Path, suite: Suite, own: Path) -> dict[str, object]:
    site = suite.site_config
    config_map = {os.path.normcase(suite.config.resolve()): str(site)} if site else {}
    work = None if is_safe_in_commands(suite.build or test) else str(own)
    return {"test": str(test), "source": str(source), "work": work, "config_map": config_map}


async def _features(toolchain: Toolchain, release: int) -> list[str]:
    """Those of LLVM's own suite that `REQUIRES:` most often names."""
    features = [f"system-{platform.system().lower()}", "default_triple", "native"]
    opt = await toolchain.find("opt", release)
    with contextlib.suppress(ToolError, ValueError):
        tool = await toolchain.beside(opt, "llvm-config")
        outcome = await run([tool.path, "--assertion-mode", "--host-target", "--targets-built"])
        asserts, triple, targets = outcome.stdout.splitlines()
        features += [f"{target.lower()}-registered-target" for target in targets.split()]
        features += [f"target={triple}", *(["asserts"] if asserts == "ON" else [])]
    return features


def _why_no_verdict(stderr: str, suite: Suite | None) -> str:
    lines = [line for line in _COLOUR.sub("", stderr).splitlines() if line.strip()]
    reason = f"lit did not run the test: {lines[-1] if lines else 'it gave no reason'}"
    if suite and not suite.build and suite.config.name.startswith("lit.cfg"):
        return f"{reason}. If {suite.config} needs a build, none was found: configure one"
    return reason
