"""Builds the table of keyword attributes.

`Attributes.td` gives the spellings. It does not say which types an attribute suits, and before
LLVM 13 not where it may stand, so each release's `llvm-as` is asked.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tables.merging import is_newest, kept, rows_of, spell_releases
from tables.toolchain import CRASHED, Toolchain

COLUMNS = ("bare", "with-argument", "function", "parameter", "result")
SAMPLE_ARGUMENTS = {
    "align": " 8",
    "alignstack": "(8)",
    "allockind": '("free")',
    "allocsize": "(0)",
    "captures": "(none)",
    "dead_on_return": "(8)",
    "denormal_fpenv": "(dynamic)",
    "dereferenceable": "(8)",
    "dereferenceable_or_null": "(8)",
    "initializes": "((0, 4))",
    "memory": "(read)",
    "nofpclass": "(nan)",
    "range": "(i32 0, 4)",
    "uwtable": "(sync)",
    "vscale_range": "(1, 2)",
}
SAMPLE_TYPES = {
    "integer": "i32",
    "integer-vector": "<2 x i32>",
    "pointer": "i32*",
    "pointer-vector": "<2 x i32*>",
    "float": "float",
    "float-vector": "<2 x float>",
    "float-array": "[2 x float]",
    "float-struct": "{ float, float }",
    "other": "{ i32, float }",
    "void": "void",
}
_UNREAD = re.compile(r"<stdin>:\d+:\d+: error")
_MISPLACED = re.compile(r"does not apply to|only appl(y|ies) to functions|do not apply to return")
_MISTYPED = re.compile(r"(?:Wrong types for|incompatible type|with pointer type).*\n.*@llvm\.(\w+)")


def attribute_table(toolchains: Sequence[Toolchain], previous: str) -> str:
    columns = (*COLUMNS, *SAMPLE_TYPES)
    takes_type: dict[str, bool] = {}
    facts: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for name, typed, *cells in rows_of(previous):
        for column, cell in zip(columns, cells, strict=True):
            facts[name][column] = kept(cell, toolchains)
        takes_type[name] = typed == "yes"
    for toolchain in toolchains:
        for name, is_typed in _keywords(toolchain):
            # The newest release that has an attribute says whether it takes a type.
            if is_newest(toolchain, facts[name]["bare"] | facts[name]["with-argument"]):
                takes_type[name] = is_typed
    lines = ["\t".join(("# attribute", "takes-type", *columns))]
    for name, is_typed in sorted(takes_type.items()):
        argument = "(i32)" if is_typed else SAMPLE_ARGUMENTS.get(name)
        for toolchain in toolchains:
            for column in _probe(toolchain, name, argument):
                facts[name][column].add(toolchain.release)
        cells = [spell_releases(facts[name][column]) for column in columns]
        lines.append("\t".join((name, "yes" if is_typed else "no", *cells)))
    return "\n".join(lines) + "\n"


def _keywords(toolchain: Toolchain) -> Iterator[tuple[str, bool]]:
    records = toolchain.records("Attributes.td")
    for name in records["!instanceof"]["Attr"]:
        classes = records[name]["!superclasses"]
        if "StrBoolAttr" not in classes and "ComplexStrAttr" not in classes:
            yield records[name]["AttrString"], "TypeAttr" in classes


def _probe(toolchain: Toolchain, spelling: str, argument: str | None) -> Iterator[str]:
    """The columns that hold for an attribute in one release."""
    forms = {"bare": spelling}
    if argument is not None:
        forms["with-argument"] = spelling + argument
    for column, written in forms.items():
        places = [place for place in _PLACES if _may_stand(toolchain, place, written)]
        if not places:
            continue
        yield column
        yield from places
        if "parameter" in places or "result" in places:
            yield from _suited_types(toolchain, written, places)


_PLACES = {
    "function": "declare void @f(i32) {}",
    "parameter": "declare void @f(i32* {})",
    "result": "declare {} i32* @f()",
}
_CALL = "define void @f() {{ call void @f() {} ret void }}"


def _may_stand(toolchain: Toolchain, place: str, written: str) -> bool:
    said = toolchain.complaints(_PLACES[place].format(written))
    if "not valid on function" in said:
        said = toolchain.complaints(_CALL.format(written))
    return not (_UNREAD.search(said) or _MISPLACED.search(said))


def _suited_types(toolchain: Toolchain, written: str, places: list[str]) -> Iterator[str]:
    # As intrinsics, they may have `immarg` and `elementtype` too.
    declarations = {
        column: f"declare void @llvm.f{index}({sample} {written})"
        if "parameter" in places and sample != "void"
        else f"declare {written} {sample} @llvm.f{index}()"
        for index, (column, sample) in enumerate(SAMPLE_TYPES.items())
        if sample != "void" or "result" in places
    }
    said = toolchain.complaints("\n".join(declarations.values()))
    if said == CRASHED:  # Some releases crash while wording their refusal.
        yield from (c for c, text in declarations.items() if toolchain.complaints(text) != CRASHED)
        return
    refused = set(_MISTYPED.findall(said))
    for index, column in enumerate(SAMPLE_TYPES):
        if column in declarations and f"f{index}" not in refused:
            yield column
