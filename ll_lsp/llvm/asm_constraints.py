"""The constraint strings of inline assembly, such as `=r,r,~{memory}`."""

import re
from enum import Enum
from typing import NamedTuple

from ll_lsp import lazy


class Role(Enum):
    OUTPUT = "="
    INPUT = ""
    CLOBBER = "~"
    LABEL = "!"


class Constraint(NamedTuple):
    text: str
    role: Role
    indirect: bool
    """Whether its operand points to the value."""

    @property
    def takes_argument(self) -> bool:
        return self.role is Role.INPUT or (self.role is Role.OUTPUT and self.indirect)

    @property
    def is_returned(self) -> bool:
        return self.role is Role.OUTPUT and not self.indirect


class BadConstraint(Exception):
    """The error's text says what is wrong."""


_PARTS = lazy.regex(r"([~=!]?)(\*?)([&%]*)(.*)", re.DOTALL)
_CODE = lazy.regex(
    r"\{[^}]*\}|[0-9]+|\^.{0,2}|" + "".join(f"@{n}.{{0,{n}}}|" for n in range(1, 10)) + ".",
    re.DOTALL,
)


def parse_constraints(text: str) -> list[Constraint]:
    constraints: list[Constraint] = []
    ties: dict[tuple[int, int | None], int] = {}
    for part in text.split(",") if text else ():
        constraint, codes = _parse_one(part)
        _tie(constraint, codes, constraints, ties)
        _check_order(constraint, constraints)
        constraints.append(constraint)
    return constraints


def _parse_one(text: str) -> tuple[Constraint, list[str]]:
    parts = _PARTS.fullmatch(text)
    assert parts
    prefix, star, modifiers, rest = parts.groups()
    role, codes = Role(prefix), _CODE.findall(rest)
    if not rest:
        raise BadConstraint(f"`{text}` names no register or class" if text else "one is empty")
    if role is Role.CLOBBER and text[1] != "{":
        raise BadConstraint(f"a clobber is written `~{{{text[1:]}}}`")
    if len(set(modifiers)) < len(modifiers) or rest[0] in "#*":
        raise BadConstraint(f"`{text}` has a modifier that is repeated or out of place")
    if "&" in modifiers and role is not Role.OUTPUT:
        raise BadConstraint(f"`{text}` has `&`, which is only for outputs")
    if "{" in codes:
        raise BadConstraint(f"`{text}` lacks a `}}`")
    return Constraint(text, role, bool(star)), codes


def _tie(
    constraint: Constraint,
    codes: list[str],
    earlier: list[Constraint],
    ties: dict[tuple[int, int | None], int],
) -> None:
    """A number makes an input share an output's place. `ties` has each output's one such input."""
    alternative = 0 if "|" in constraint.text else None
    for code in codes:
        if code == "|" and alternative is not None:
            alternative += 1
        if not (code.isascii() and code.isdigit()):
            continue
        number = int(code[:9])
        output = earlier[number] if number < len(earlier) else None
        if constraint.role is not Role.INPUT or output is None or output.role is not Role.OUTPUT:
            raise BadConstraint(f"`{constraint.text}` must be an input, tied to an earlier output")
        if alternative is not None and (
            "|" not in output.text or alternative > output.text.count("|")
        ):
            raise BadConstraint(f"`{constraint.text}` has more alternatives than its output")
        if ties.setdefault((number, alternative), len(earlier)) != len(earlier):
            raise BadConstraint(f"two inputs are tied to output {number}")


def _check_order(constraint: Constraint, earlier: list[Constraint]) -> None:
    roles = {each.role for each in earlier}
    if constraint.role is Role.OUTPUT and roles - {Role.OUTPUT}:
        raise BadConstraint(f"the output `{constraint.text}` must come before all but outputs")
    if constraint.role is not Role.CLOBBER and Role.CLOBBER in roles:
        raise BadConstraint(f"`{constraint.text}` must come before the clobbers")
