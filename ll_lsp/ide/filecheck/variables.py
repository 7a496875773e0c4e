"""FileCheck's variables: which definitions a use goes with, and renaming them."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.edit import Edit, Refusal
from ll_lsp.lit import LitTest, Run, Text
from ll_lsp.lit.directives import in_matching_order
from ll_lsp.lit.patterns import VARIABLE_NAME, blocks_in
from ll_lsp.lit.runs import IMPLICIT_CHECK_NOT, VARIABLE_SCOPE
from ll_lsp.syntax import Chunk, Span


class Variable(NamedTuple):
    name: str
    runs: list[Run]
    """Those that read it."""
    span: Span
    defines: bool
    is_numeric: bool


def variable_at(test: LitTest, chunk: Chunk, offset: int) -> list[Variable]:
    """The definitions and uses that must have the same name as the one at a place, in order."""
    line = chunk.text[chunk.line_start(offset) : chunk.line_end(offset)]
    everything = list(variables_in(test)) if "[[" in line or "-D" in line else []
    here = (v for v in everything if v.span.chunk is chunk and v.span.start <= offset <= v.span.end)
    target = next(here, None)
    if target is None:
        return []
    alike = [each for each in everything if each.name == target.name]
    return [alike[index] for index in sorted(_groups(alike)[alike.index(target)])]


def _groups(alike: list[Variable]) -> list[set[int]]:
    """In each run that reads it, a use goes with the last definition; or else with any last one."""
    groups = [{index} for index in range(len(alike))]
    by_run: dict[Run, int] = {}
    last = 0
    for index, variable in enumerate(alike):
        if variable.defines:
            by_run |= dict.fromkeys(variable.runs, index)
            last = index
            continue
        for source in [by_run[run] for run in variable.runs if run in by_run] or [last]:
            joining = groups[index]
            if joining is not groups[source]:
                groups[source] |= joining
                for member in joining:
                    groups[member] = groups[source]
    return groups


def variable_renamed(test: LitTest, group: list[Variable], wanted: str) -> list[Edit]:
    """`group` is from `variable_at`. A new name must not hide another from any of them."""
    old, wanted = group[0].name, wanted.strip()
    if not VARIABLE_NAME.fullmatch(wanted):
        raise Refusal("a FileCheck variable's name has only letters, digits and `_`")
    if not group[0].defines:
        raise Refusal(f"`{old}` is not defined in this test")
    if any(each.span.text != old for each in group):
        raise Refusal(f"a RUN line puts `{old}` together from pieces")
    if wanted == old:
        return []
    if (old[0] == "$") != (wanted[0] == "$") and any(run.has(VARIABLE_SCOPE) for run in test.runs):
        raise Refusal(f"with `--{VARIABLE_SCOPE}`, the `$` decides how long a variable lasts")
    everything = list(variables_in(test))
    own = {each.span.locate() for each in group}
    places = [i for i, each in enumerate(everything) if each.span.locate() in own]
    namesakes = [(i, each) for i, each in enumerate(everything) if each.name == wanted]
    later = next((each for i, each in namesakes if i > places[-1]), None)
    if any(places[0] < i < places[-1] for i, _ in namesakes) or (later and not later.defines):
        raise Refusal(f"`{wanted}` is in use here already")
    if any(each.is_numeric != group[0].is_numeric for _, each in namesakes):
        raise Refusal(f"a string variable and a numeric one cannot both be `{wanted}`")
    return [Edit(each.span, wanted) for each in group]


def variables_in(test: LitTest) -> Iterator[Variable]:
    """In the order in which they take effect: those of flags, then those of check lines."""
    in_flags: dict[object, Variable] = {}
    for run in test.runs:
        for word, defines, is_numeric in _in_flags(run):
            variable = Variable(word.text, [], word.span, defines, is_numeric)
            in_flags.setdefault(word.span.locate(), variable).runs.append(run)
    yield from sorted(in_flags.values(), key=lambda each: not each.defines)
    for directive in in_matching_order(test.readers):
        for start, block in directive.blocks:
            for name, offset, defines, is_numeric in block.variables:
                span = Span(directive.chunk, start + offset, start + offset + len(name))
                yield Variable(name, test.readers[directive], span, defines, is_numeric)


def _in_flags(run: Run) -> Iterator[tuple[Text, bool, bool]]:
    """Each name, whether this defines it, and whether it is numeric."""
    yield from ((name, True, is_numeric) for name, is_numeric in run.variables)
    for pattern in run.command.values(IMPLICIT_CHECK_NOT) if run.command else ():
        for start, block in blocks_in(pattern.text, 0, len(pattern.text)):
            for name, offset, defines, is_numeric in block.variables:
                yield pattern.part(start + offset, start + offset + len(name)), defines, is_numeric
