"""Labels that name a function which is not in the test."""

from collections.abc import Iterable
from functools import partial

from ll_lsp import lazy
from ll_lsp.checking import Findings, Fix, Rule, Severity, lit_check
from ll_lsp.checking.fixes.spelling import changes_to, similar_symbols
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.lit import LitTest, Run, Suffix
from ll_lsp.lit.shell import BESIDE_TEST
from ll_lsp.model import Document, Module, derived
from ll_lsp.syntax import Span
from ll_lsp.syntax.patterns import BARE

MISSING_FUNCTION = Rule(
    "filecheck-missing-function",
    Severity.HINT,
    "Reports a `-LABEL` that names a function which the file lacks.",
    why="The function may have been renamed or removed. It is only a hint, as a pass may make "
    "the function. A name that has one of the file's in it, like `@f.cold.1`, is not reported.",
    bad=example_test("CHECK-LABEL: @twine("),
    good=example_test("CHECK-LABEL: @twice("),
    fix="Changes to a similar name. Unsafe: it guesses at intent.",
)

_IN_IR = lazy.regex(rf"@({BARE})\(")
_DEFINED_AT_END = lazy.regex(rf"define\b.*@({BARE})$")
"""`update_test_checks.py` writes this, and leaves the parameters to a `-SAME`."""
_IN_ASSEMBLY = lazy.regex(r"(\w+):$")
_IN_MACHINE_IR = lazy.regex(r"name:\s+(\w+)$")
_PIECE = lazy.regex(r"[^.]+")


@lit_check(MISSING_FUNCTION)
def check(document: Document, test: LitTest) -> Findings:
    for directive, runs in test.judged_directives.items():
        if directive.suffix is not Suffix.LABEL:
            continue
        chunk, start, end = directive.pattern.locate()
        found = _IN_IR.search(chunk.text, start, end)
        if not found and (found := _DEFINED_AT_END.match(chunk.text, start, end)):
            is_a_start = any(f"@{found[1]}" in _globals(module) for module in document.modules)
            found = None if is_a_start else found
        if not found and all(run.is_of_llc for run in runs):
            form = _IN_MACHINE_IR if any(map(_stops_early, runs)) else _IN_ASSEMBLY
            found = form.match(chunk.text, start, end)
        if not found or _is_present(document, found[1]) or any(map(_has_other_input, runs)):
            continue
        if not any(at <= found.start(1) < at + len(block.text) for at, block in directive.blocks):
            place = Span(chunk, *found.span(1))
            message = f"this file has no function `@{found[1]}`"
            yield MISSING_FUNCTION.at(place, message, fixes=partial(_fixes, document, place))


def _is_present(document: Document, name: str) -> bool:
    """A pass adds to a name, a target may put `_` before it, and a label may be only its end."""
    if any(module.lookup(f"@{name}") for module in document.modules):
        return True
    stems = {name.removeprefix("_"), *_PIECE.findall(name)}
    stems.update(name[: piece.end()] for piece in _PIECE.finditer(name))
    modules = document.modules
    if not modules or name.startswith("llvm.") or "outlined" in name.lower():
        return True
    if any(module.lookup(f"@{stem}") for module in modules for stem in stems):
        return True
    return any(f"{name}\n" in _globals(module) for module in modules)


@derived
def _globals(module: Module) -> str:
    return "".join(f"{name}\n" for name in module.names("@"))


def _stops_early(run: Run) -> bool:
    return any(any(command.values("stop-after", "stop-before")) for command in run.producers)


def _has_other_input(run: Run) -> bool:
    words = (word for c in run.producers for word in (*c.arguments, c.stdin) if word)
    return any(BESIDE_TEST.search(word.text) for word in words) or any(
        command.tool == "sed" for command in run.producers
    )


def _fixes(document: Document, place: Span) -> Iterable[Fix]:
    similar = (name for m in document.modules for name in similar_symbols(m, f"@{place.text}"))
    return changes_to(place, *dict.fromkeys(name[1:] for name in similar))()
