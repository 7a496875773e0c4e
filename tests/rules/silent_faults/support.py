"""Faulty IR with its mended twin, and what LLVM makes of each.

`«faulty|mended»` gives both. The faulty line ends with `; <-`.
"""

import os
import re
import subprocess

from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.fixture import assert_llvm_agrees, findings, source
from tests.llvm_tools import llvm_as, tool

X86 = """
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
"""
COMPILED = '\n!llvm.ident = !{!99}\n!99 = !{!"clang version 22"}\n'

_SLIP = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)


def twins(text, code, release=None):
    """Demands the code on the marked lines of the faulty twin, and no finding in the other."""
    faulty, mended = (_SLIP.sub(side, source(text)) for side in (r"\1", r"\2"))
    assert_marked(faulty, code, release)
    assert_quiet(mended, release)
    return faulty, mended


def assert_marked(text, code, release=None):
    document = Document(source(text), release)
    found, lines = _faults(document), enumerate(source(text).split("\n"))
    marked = [(number, code) for number, line in lines if line.endswith("; <-")]
    reported = [(document.buffer.range(d.span).start.line, d.code) for d in found]
    assert marked
    assert reported == marked, [d.message for d in found]
    assert_llvm_agrees(document, found)


def assert_quiet(text, release=None):
    assert [d.message for d in findings(text, release)] == []
    verdict = llvm_as(source(text), release or 22)
    assert verdict.accepted, verdict.message


def fixed(text, release=None):
    """The text after each finding's preferred fix, which must leave it quiet."""
    text = source(text)
    for _ in range(5):
        document = Document(text, release)
        for found in _faults(document)[:1]:
            text = applied(document, found.fixes()[0].edits, text)
    assert_quiet(text, release)
    return text


def _faults(document):
    return [found for found in checker.check(document) if found.severity != "hint"]


def run(name, text, *flags, release=22):
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    command = [tool(name, release), *flags]
    return subprocess.run(
        command, input=text, capture_output=True, errors="replace", env=environment
    )


def output(name, text, *flags):
    done = run(name, text, *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def optimised(text, passes="default<O2>"):
    return output("opt", text, "-S", f"-passes={passes}")


def body(text, name="@f"):
    return re.search(rf"(?s)\ndefine [^\n]*{name}\(.*?\n(.*?)\n}}", text)[1]


def status(text):
    return run("lli", text).returncode
