"""Reads LLVM's optimisation remarks, and finds the lines of IR that they are about."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.edit import Change, Edit, Refusal, edits
from ll_lsp.edit.printing import applied
from ll_lsp.ide import source_places
from ll_lsp.ide.preview.subject import Subject
from ll_lsp.ide.refactoring.debug_info import without_debug_info
from ll_lsp.model import Function, Instruction, all_functions
from ll_lsp.model.bodies import function_named
from ll_lsp.rules.lint.remark import REMARK
from ll_lsp.syntax import Span, ast, names

PASSED = "Passed"

_RECORD = lazy.regex(r"^--- !(\w+)[ \t]*\r?\n((?>(?:(?!---|\.\.\.).*\n?)*))", re.MULTILINE)
_NODE_NUMBER = lazy.regex(r"!([0-9]{1,9})\s*=")
_CALL_SITE = lazy.regex(r" at callsite .*;$")
_VERSION_FLAG = '!"Debug Info Version"'
_OWN_FILE = "ll-lsp"


class Remark(NamedTuple):
    kind: str
    """`Passed`, `Missed`, `Failure`, or one that starts with `Analysis`."""
    pass_name: str
    function: str
    message: str
    callee: str | None
    file: str
    line: int
    column: int


def with_line_locations(subject: Subject) -> str:
    """Its text, with debug info that gives each instruction its own line in place of any other.

    A remark has only a debug location. LLVM's `debugify` would leave out inline functions.
    """
    document = subject.document
    (module,) = document.modules
    file = max(map(int, _NODE_NUMBER.findall(subject.text)), default=0) + 1
    unit, signature, flag = file + 1, file + 2, file + 3
    added = [
        f"!llvm.dbg.cu = !{{!{unit}}}",
        f'!{file} = !DIFile(filename: "{_OWN_FILE}", directory: "")',
        f"!{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file})",
        f"!{signature} = !DISubroutineType(types: !{{}})",
    ]
    if _VERSION_FLAG not in subject.text:
        added += [
            f"!llvm.module.flags = !{{!{flag}}}",
            f"!{flag} = !{{i32 2, {_VERSION_FLAG}, i32 3}}",
        ]
    changes: list[Change] = without_debug_info(module)
    # After a summary entry, LLVM's lexer no longer reads the fields of metadata.
    changes += map(edits.remove_statement, module.entities(ast.SummaryEntry))

    def line_of(span: Span) -> int:
        return document.buffer.range(span).start.line + 1

    for scope, function in enumerate(all_functions(module), flag + 1):
        header = function.header
        added.append(
            f"!{scope} = distinct !DISubprogram(file: !{file}, line: {line_of(header.span())}, "
            f"type: !{signature}, spFlags: DISPFlagDefinition, unit: !{unit})"
        )
        changes.append(Edit(header.span(header.form.tokens[-1]).before, f"!dbg !{scope} "))
        for instruction in function.statements:
            if instruction.opcode and not instruction.callee_name.startswith("@llvm.dbg."):
                span = instruction.span()
                location = f"!DILocation(line: {line_of(span)}, scope: !{scope})"
                changes.append(Edit(span.after, f", !dbg {location}"))
    return "\n".join([applied(document, changes), *added, ""])


def records(text: str, function: str | None) -> list[tuple[str, str]]:
    """The kind and YAML of each distinct remark that may be about a function, successes last."""
    word = max(re.findall(r"\w*", names.bare(function or "@"), re.ASCII), key=len)
    found = dict.fromkeys((each[1], each[2]) for each in _RECORD.finditer(text) if word in each[2])
    return sorted(found, key=lambda record: record[0] == PASSED)


def parsed(found: list[tuple[str, str]]) -> Iterator[Remark]:
    from ruamel.yaml import YAML  # Slow to import, and seldom needed.
    from ruamel.yaml.error import YAMLError

    reader = YAML(typ="base", pure=True)  # To this one, every scalar is a string.
    for kind, body in found:
        try:
            yield _remark(kind, reader.load(names.as_unicode(body)))
        except (YAMLError, AttributeError, KeyError, TypeError, ValueError):
            raise Refusal(f"this is not one of LLVM's remarks:\n{body[:200]}") from None


def _remark(kind: str, fields: dict[str, Any]) -> Remark:
    parts = [
        pair for each in fields.get("Args", ()) for pair in each.items() if pair[0] != "DebugLoc"
    ]
    callee, place = dict(parts).get("Callee"), fields.get("DebugLoc", {})
    return Remark(
        kind,
        fields["Pass"],
        names.spell("@", fields["Function"]),
        "".join(text for _, text in parts).strip() or fields["Name"],
        callee and names.spell("@", callee),
        place.get("File", ""),
        int(place.get("Line", 0)),
        int(place.get("Column", 0)),
    )


class Placer:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._by_line: dict[str, dict[int, list[tuple[Instruction, str, int]]]] = {}

    def diagnostic(self, remark: Remark) -> Diagnostic | None:
        """None for a remark about a function other than the subject's."""
        subject = self._subject
        function = function_named(subject.module, remark.function)
        if subject.name not in (None, remark.function):
            return None
        message = f"{remark.pass_name}: {remark.message}"
        if remark.file == _OWN_FILE and remark.line:
            message = _CALL_SITE.sub("", message)
            span = subject.code_on(subject.source_line(remark.line - 1))
            if not function or not _is_within(span, function.span):
                message += f" (in {remark.function})"
        elif function:
            instruction = self._likeliest(function, remark)
            span = instruction.span() if instruction else subject.heading(remark.function)
        else:
            return None
        severity = Severity.HINT if remark.kind == PASSED else REMARK.severity
        return Diagnostic(REMARK.code, severity, span, message, (), None, None)

    def _likeliest(self, function: Function, remark: Remark) -> Instruction | None:
        """Several instructions share a place in the source, and an optimised one may be gone."""
        file = _base_name(remark.file)
        on_line = [each for each in self._lines(function).get(remark.line, ()) if each[1] == file]
        if not on_line:
            calls = [c for c in function.all(ast.Call) if c.callee_name == remark.callee]
            return calls[0] if len(calls) == 1 else None

        def likeness(candidate: tuple[Instruction, str, int]) -> tuple[bool, ...]:
            instruction, _, column = candidate
            is_named = str(instruction.opcode) in remark.message.split()
            is_loop = "loop" in remark.pass_name and instruction is instruction.block.terminator
            return (
                instruction.callee_name == remark.callee,
                column == remark.column,
                is_named,
                is_loop,
            )

        return max(on_line, key=likeness)[0]

    def _lines(self, function: Function) -> dict[int, list[tuple[Instruction, str, int]]]:
        """By line of the source, the instructions with their files and columns."""
        if function.name not in self._by_line:
            lines = self._by_line[function.name] = {}
            for instruction in function.statements:
                node = source_places.attached_node(function.module, instruction)
                if place := node and source_places.place_of(node):
                    entry = instruction, _base_name(place.path), place.column
                    lines.setdefault(place.line, []).append(entry)
        return self._by_line[function.name]


def _is_within(inner: Span, outer: Span) -> bool:
    return inner.chunk is outer.chunk and outer.start <= inner.start < outer.end


def _base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
