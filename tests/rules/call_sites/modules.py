"""Writes and judges the small modules that test the rules on attributes, calls and intrinsics."""

import re

from ll_lsp.checking.finding import Severity
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.fixture import assert_llvm_agrees

_CALL = re.compile(
    r"(?:call|invoke|callbr) (?:\w+cc )?([^@\n]*?)(?: \([^@\n]*\))? (@llvm\.[\w.]+)\("
)
_TYPE = re.compile(r"<[^>]*>|\{[^}]*\}|ptr addrspace\(\d+\)|\S+")


def module(*lines):
    return "\n".join(lines) + "\n"


def body(*lines, header="void @f(ptr %p, i32 %n)", before=(), end="ret void"):
    """A function of these lines, after a declaration of each intrinsic that they call."""
    declared = "".join(before)
    calls = (declaration(line) for line in lines if _CALL.search(line))
    declarations = [text for name, text in dict(calls).items() if f"{name}(" not in declared]
    return module(*before, *declarations, f"define {header} {{", *lines, end, "}")


def declaration(line):
    call = _CALL.search(line)
    arguments, depth = [""], 0
    for character in line[call.end() :]:
        depth += (character in "(<{[") - (character in ")>}]")
        if depth < 0:
            break
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    types = ", ".join(_TYPE.search(argument)[0] for argument in arguments if argument)
    if written := re.search(r" \(([^@]*)\) @", call[0]):
        types = written[1]
    return call[2], f"declare {call[1]} {call[2]}({types})"


def error_codes(text, release=None):
    """The codes of the errors, once LLVM has confirmed that there are some or none."""
    document = Document(text, release)
    diagnostics = checker.check(document)
    assert_llvm_agrees(document, diagnostics)
    return {d.code for d in diagnostics if d.severity is Severity.ERROR}


def check_rejected(text, code, release=None):
    assert error_codes(text, release) == {code}


def check_accepted(text, release=None):
    assert error_codes(text, release) == set()
