"""Prints each place in the source that can make a safe fix, but makes none for any case.

It needs a process of its own, because some fixes are made once and then cached.
"""

import ast
import inspect
from collections import defaultdict
from pathlib import Path
from unittest import mock

import ll_lsp
from ll_lsp.checking.finding import Fix
from tests.rules.safety.cases import RUNNABLE, UNRUNNABLE
from tests.rules.safety.offers import chosen


def main():
    places, tried = list(_places()), _tried()
    assert places
    for path, lines in places:
        if tried.isdisjoint((path, line) for line in lines):
            print(f"{path}:{lines[0]}")


def _places():
    for path in Path(ll_lsp.__file__).parent.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(text)) if "Fix(" in text else ():
            if isinstance(node, ast.Call) and _may_be_safe(node):
                yield str(path), range(node.lineno, node.end_lineno + 1)


def _may_be_safe(call):
    """Whether a call makes a `Fix` that can be safe, other than by copying another's verdict."""
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    verdicts = [*call.args[2:3], *(word.value for word in call.keywords if word.arg == "safe")]
    return name == "Fix" and any(ast.unparse(v) not in ("False", "fix.safe") for v in verdicts)


def _tried():
    """The lines that made the fix that a case applies."""
    makers, make, tried = defaultdict(set), Fix.__new__, set()

    def recording(*arguments, **keywords):
        fix, caller = make(*arguments, **keywords), inspect.currentframe().f_back
        if fix.safe:
            makers[fix.title].add((caller.f_code.co_filename, caller.f_lineno))
        return fix

    with mock.patch.object(Fix, "__new__", recording):
        for case in (RUNNABLE | UNRUNNABLE).values():
            makers.clear()
            fix, _ = chosen(case.faulty, case.title, case.pinned)
            tried |= makers[fix.title]
    return tried


if __name__ == "__main__":
    main()
