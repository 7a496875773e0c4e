"""What can be set, and which values are valid."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Literal

from ll_lsp.checking import Severity
from ll_lsp.checking.registry import all_rules
from ll_lsp.checking.selection import Selection
from ll_lsp.llvm import ALL, NEWEST
from ll_lsp.llvm.releases import OLDEST
from ll_lsp.syntax.lookalikes import nearest

LlvmVersion = int | Literal["auto"]
SourceMap = tuple[tuple[str, str], ...]
"""Each start of a path in debug info, and the folder that it stands for, in the order to try."""


class HintKind(StrEnum):
    """A kind of inlay hint. Each value is the name of the setting that switches it."""

    PARAMETER_NAME = "parameterNames"
    RESULT_TYPE = "resultTypes"
    IMPLICIT_NUMBER = "implicitNumbers"
    BYTE_OFFSET = "byteOffsets"
    SHORT_NAME = "shortNames"
    SOURCE_LINE = "sourceLines"


HIDDEN_BY_DEFAULT = frozenset({HintKind.SOURCE_LINE})


@dataclass(frozen=True)
class Settings:
    """One source's settings. None leaves a setting to the next source, or to its default."""

    llvm_version: LlvmVersion | None = None
    select: frozenset[str] | None = None
    ignore: frozenset[str] | None = None
    severity: Mapping[str, Severity] | None = None
    exclude: tuple[str, ...] | None = None
    external_verifier: tuple[str, ...] | None = None
    """A program and its arguments. Only an editor can set it."""
    llvm_path: str | None = None
    """The folder of LLVM's programs. Only an editor or a flag can set it."""
    pass_plugins: tuple[str, ...] | None = None
    """The plugins for `opt` to load. Only an editor can set them."""
    linked: tuple[tuple[str, ...], ...] | None = None
    """The patterns of each group of files that are linked together."""
    hidden_hints: frozenset[str] | None = None
    source_map: SourceMap | None = None

    def over(self, weaker: "Settings") -> "Settings":
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(weaker, **{name: value for name, value in own.items() if value is not None})

    @property
    def pinned(self) -> int | None:
        return None if self.llvm_version == "auto" else self.llvm_version

    def shows(self, kind: HintKind) -> bool:
        return kind not in (HIDDEN_BY_DEFAULT if self.hidden_hints is None else self.hidden_hints)

    @property
    def selection(self) -> Selection:
        return Selection(self.select, self.ignore or frozenset(), self.severity or {})

    def excludes(self, path: Path, base: Path) -> bool:
        """Whether `exclude`, read as a `.gitignore` in the folder `base`, covers a file."""
        if not self.exclude:
            return False
        from pathspec import GitIgnoreSpec  # Slow to import, and seldom needed.

        inside = path.relative_to(base if path.is_relative_to(base) else path.anchor)
        return GitIgnoreSpec.from_lines(self.exclude).match_file(inside)


PROJECT_KEYS = {
    "llvm-version": "llvm_version",
    "select": "select",
    "ignore": "ignore",
    "severity": "severity",
    "exclude": "exclude",
    "linked": "linked",
    "source-map": "source_map",
}
EDITOR_KEYS = {
    "llvmVersion": "llvm_version",
    "select": "select",
    "ignore": "ignore",
    "severity": "severity",
    "exclude": "exclude",
    "externalVerifier": "external_verifier",
    "llvmPath": "llvm_path",
    "passPlugins": "pass_plugins",
    "linked": "linked",
    "inlayHints": "hidden_hints",
    "sourceMap": "source_map",
}


def parse(values: Mapping[str, object], keys: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The valid settings among `values`, and a message for each of the others."""
    settings, problems = Settings(), []
    for key, value in values.items():
        if key not in keys:
            advice = _guess(key, keys) or f"; the settings are {', '.join(keys)}"
            problems.append(f"unknown setting `{key}`{advice}")
        elif value is not None:
            try:
                settings = replace(settings, **{keys[key]: _READERS[keys[key]](value)})  # type: ignore[arg-type]
            except ValueError as error:
                problems.append(f"`{key}` is left at its default: {error}")
    return settings, problems


def llvm_version(value: object) -> LlvmVersion:
    if value == "auto":
        return "auto"
    if isinstance(value, int | str) and str(value) in map(str, ALL):
        return int(value)
    raise ValueError(f"expected `auto` or a release from {OLDEST} to {NEWEST}, found {value!r}")


def codes(value: object) -> frozenset[str]:
    return frozenset(map(known_code, _strings(value)))


def known_code(code: str) -> str:
    if code not in all_rules():
        advice = _guess(code, all_rules()) or "; `ll-lsp explain` lists them"
        raise ValueError(f"no rule has the code `{code}`{advice}")
    return code


def _severities(value: object) -> dict[str, Severity]:
    if value == []:  # Lua has one empty table for lists and objects.
        return {}
    if not isinstance(value, dict):
        raise ValueError(f"expected a table from codes to severities, found {value!r}")
    for code, level in value.items():
        if level not in list(Severity):
            raise ValueError(f"expected one of {', '.join(Severity)} for `{code}`, found {level!r}")
    return {known_code(code): Severity(level) for code, level in value.items()}


def _patterns(value: object) -> tuple[str, ...]:
    patterns = _strings(value)
    try:
        Settings(exclude=patterns).excludes(Path("a.ll"), Path())  # Most faults are ValueErrors.
    except re.error as error:
        raise ValueError(f"a pattern is invalid: {error.msg}") from error
    return patterns


def _groups(value: object) -> tuple[tuple[str, ...], ...]:
    if not isinstance(value, list) or not all(isinstance(group, list) for group in value):
        raise ValueError(f'expected lists of patterns, such as [["src/*.ll"]], found {value!r}')
    return tuple(map(_patterns, value))


def _hidden_hints(value: object) -> frozenset[str]:
    switches = {} if value == [] else value
    if not isinstance(switches, dict):
        raise ValueError(f"expected a table from kinds of hint to booleans, found {value!r}")
    for kind, is_shown in switches.items():
        if kind not in list(HintKind):
            raise ValueError(f"expected one of {', '.join(HintKind)}, found `{kind}`")
        if not isinstance(is_shown, bool | None):
            raise ValueError(f"expected true or false for `{kind}`, found {is_shown!r}")
    hidden = {kind for kind, is_shown in switches.items() if is_shown is False}
    return frozenset(hidden | {kind for kind in HIDDEN_BY_DEFAULT if not switches.get(kind)})


def _source_map(value: object) -> SourceMap:
    table = {} if value == [] else value
    if not isinstance(table, dict) or not all(isinstance(each, str) for each in table.values()):
        raise ValueError(f'expected a table such as {{"/build": "src"}}, found {value!r}')
    return tuple(sorted(table.items(), key=lambda entry: -len(entry[0])))


def _one_or_more(value: object) -> tuple[str, ...]:
    return tuple(filter(None, [value])) if isinstance(value, str) else _strings(value)


def _folder(value: object) -> str | None:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"expected the path of a folder, found {value!r}")
    return value or None


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"expected a list of strings, found {value!r}")
    return tuple(value)


def _guess(word: str, known: Mapping[str, object]) -> str:
    return "".join(f" (did you mean `{guess}`?)" for guess in nearest(word, known, 1))


_READERS: dict[str, Callable[[object], object]] = {
    "llvm_version": llvm_version,
    "select": codes,
    "ignore": codes,
    "severity": _severities,
    "exclude": _patterns,
    "external_verifier": _one_or_more,
    "llvm_path": _folder,
    "pass_plugins": _one_or_more,
    "linked": _groups,
    "hidden_hints": _hidden_hints,
    "source_map": _source_map,
}
