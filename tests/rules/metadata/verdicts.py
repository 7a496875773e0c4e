"""Compares what ll-lsp and `llvm-as` make of a module, warnings about debug info included."""

import zlib

import pytest

from ll_lsp.llvm.releases import ALL, DEFAULT
from tests.fixture import findings, source
from tests.llvm_tools import find_tool, llvm_as

REJECTED, STRIPPED, ACCEPTED = "rejected", "stripped of debug info", "accepted"

_DEBUG_CODES = {"invalid-debug-info", "missing-debug-location", "missing-debug-version"}
OLDER = [r for r in sorted(ALL - {DEFAULT}) if r == 14 or find_tool("llvm-as", r)]


def lines(text):
    """One case to a line; ` ;; ` stands for a line end within a case."""
    return [line.replace(" ;; ", "\n") for line in source(text).splitlines() if line]


def each(name, text):
    return pytest.mark.parametrize(name, lines(text))


def llvm_verdict(text, release):
    verdict = llvm_as(text, release)
    if not verdict.accepted:
        return REJECTED
    return STRIPPED if "warning: ignoring" in verdict.message else ACCEPTED


def own_verdict(found):
    if any(diagnostic.severity == "error" for diagnostic in found):
        return REJECTED
    return STRIPPED if any(d.code in _DEBUG_CODES for d in found) else ACCEPTED


def older_judges(text):
    """LLVM 14, and another that depends on the text: asking them all would take minutes."""
    return {14, OLDER[zlib.crc32(text.encode()) % len(OLDER)]}


def check_verdict(text, verdict, code=None):
    """The newest release gives this verdict, for one finding. Older ones agree with ll-lsp."""
    found = findings(text, DEFAULT)
    assert llvm_verdict(text, DEFAULT) == verdict
    assert [d.code for d in found] == ([code] if code else []), [d.message for d in found]
    assert own_verdict(found) == verdict
    releases = older_judges(text)
    ours = {release: own_verdict(findings(text, release)) for release in releases}
    assert ours == {release: llvm_verdict(text, release) for release in releases}
