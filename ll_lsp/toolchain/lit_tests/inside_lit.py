"""The configuration that lit is started with.

lit's own Python runs this, so it imports nothing of ours and keeps to old syntax.
"""

from __future__ import annotations

import os
import sys
from functools import partial
from types import SimpleNamespace
from typing import Any

import lit.discovery
import lit.formats


def minimal(config: Any, lit_config: Any, source: str, features: list[str]) -> None:
    """A suite for a test that has none."""
    config.name = "ll-lsp"
    config.test_format = lit.formats.ShTest()
    config.test_source_root = os.path.dirname(source)
    config.standalone_tests = True
    config.available_features.update(features)
    config.substitutions.append(("%python", f'"{sys.executable}"'))
    lit_config.local_config_names = []


def project(
    config: Any,
    lit_config: Any,
    test: str,
    source: str,
    work: str | None,
    config_map: dict[str, str],
) -> None:
    """A suite whose one test is a test of the project's suite, with its text in `source`.

    `work` is a folder for its temporary files, in place of the project's.
    """
    known = lit_config.params.get("config_map") or {}
    lit_config.params["config_map"] = {**config_map, **known}
    found = lit.discovery.find_tests_for_inputs(lit_config, [test])
    for each in found:
        path = os.path.join(work, os.path.basename(source)) if work else each.getExecPath()
        # lit pickles its tests, which rules out a lambda.
        each.getSourcePath = partial(str, source)
        each.getExecPath = partial(str, path)
    for each in found:
        # lit keeps its record of times there, which runs that overlap would garble.
        each.suite.exec_root = config.test_exec_root
    config.name = "ll-lsp"
    config.test_format = SimpleNamespace(getTestsInDirectory=lambda *_: found)
