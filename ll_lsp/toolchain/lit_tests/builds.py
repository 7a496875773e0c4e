"""Finds a test's lit configuration, and the build that completes it."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.toolchain.finding import Toolchain
from ll_lsp.workspace.files import text_on_disk

_SITE_CONFIGS = ("lit.site.cfg.py", "lit.site.cfg")
_CONFIGS = (*_SITE_CONFIGS, "lit.cfg.py", "lit.cfg")
"""In the order in which lit prefers them."""
_BUILD_FOLDERS = ("*/", "build/*/", "out/*/", "out/build/*/")
_SOURCE_FOLDER = lazy.regex(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.+?)\r?$", re.MULTILINE)


class Suite(NamedTuple):
    config: Path
    """The one that lit finds from the test's folder."""
    build: Path | None = None
    site_config: Path | None = None
    """The build's, which lit must load in its place. None if the build's `llvm-lit` sees to it."""


def suite_of(test: Path, toolchain: Toolchain) -> Suite | None:
    """Of several builds, it takes the toolchain's, and else the one that was built last."""
    config = next(filter(None, (_first_file(folder, _CONFIGS) for folder in test.parents)), None)
    if config is None:
        return None
    config = config.parent.resolve() / config.name
    if config.name in _SITE_CONFIGS:
        return Suite(config)
    for builds in (chosen_builds(toolchain), _folders_near(config)):
        suites = [suite for build in builds if (suite := _built_in(build, config))]
        if suites:
            return max(suites, key=_time_built)
    return Suite(config)


def chosen_builds(toolchain: Toolchain) -> list[Path]:
    """The user may have named a build or its `bin`."""
    chosen = toolchain.chosen_folder
    return [chosen.resolve(), chosen.resolve().parent] if chosen else []


def source_of(build: Path) -> Path:
    """The folder that CMake configured it from; without CMake, the folder that holds it."""
    found = _SOURCE_FOLDER.search(text_on_disk(build / "CMakeCache.txt"))
    return Path(found[1]).resolve() if found else build.parent


def llvm_lit_of(build: Path) -> Path | None:
    return _first_file(build / "bin", ("llvm-lit", "llvm-lit.py"))


def _folders_near(config: Path) -> Iterator[Path]:
    """A folder of another user's, as in `/tmp`, is not the project's."""
    owners = {config.stat().st_uid, 0 if sys.platform == "win32" else os.getuid()}
    for parent in config.parents:
        for pattern in _BUILD_FOLDERS:
            for folder in parent.glob(pattern):
                if os.path.isdir(folder) and folder.stat().st_uid in owners:
                    yield folder


def _built_in(build: Path, config: Path) -> Suite | None:
    source = source_of(build)
    if config.is_relative_to(source):
        folder = build / config.parent.relative_to(source)
        if site_config := _first_file(folder, _SITE_CONFIGS):
            return Suite(config, build, site_config)
    # The other projects of LLVM's repository are built in folders that only `llvm-lit` knows.
    llvm_lit = llvm_lit_of(build) if config.is_relative_to(source.parent) else None
    if llvm_lit and "/".join(config.parts[-3:]) in text_on_disk(llvm_lit):
        return Suite(config, build)
    return None


def _time_built(suite: Suite) -> float:
    assert suite.build
    paths = (suite.build, suite.build / "bin", suite.build / ".ninja_log")
    return max(path.stat().st_mtime for path in paths if path.exists())


def _first_file(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((folder / name for name in names if os.path.isfile(folder / name)), None)
