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
import lit.Test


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
    suite, steps = lit.discovery.getTestSuite(test, lit_config, {})
    local_config = lit.discovery.getLocalConfig(suite, steps[:-1], lit_config, {})
    found = lit.Test.Test(suite, steps, local_config)
    path = os.path.join(work, os.path.basename(source)) if work else found.getExecPath()
    # lit pickles its tests, which rules out a lambda.
    found.getSourcePath = partial(str, source)
    found.getExecPath = partial(str, path)
    # lit keeps its record of times there, which runs that overlap would garble.
    suite.exec_root, suite.test_times = config.test_exec_root, None
    config.name = "ll-lsp"
    config.test_format = SimpleNamespace(getTestsInDirectory=lambda *_: [found])
