"""The LALR tables that lark makes of `grammar.lark`, as plain data.

They are kept in the user's cache, as importing lark and loading its objects would be a fifth of
the time that a command takes to start.
"""

import contextlib
import marshal
import os
import zlib
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

import platformdirs

from ll_lsp import __version__

END = "$END"
"""The terminal that follows a statement's last token."""


class Tables(NamedTuple):
    states: list[dict[str, int]]
    """For each terminal or rule that can come next: a state to go to, or `~rule` to reduce by."""
    start: int
    rules: list[tuple[int, str, str]]
    """Each one's number of symbols, its name, and the builder's method if it is not inlined."""
    literals: dict[str, str]
    """The text of each terminal that the grammar spells out."""


def tables() -> Tables:
    grammar = Path(__file__).with_name("grammar.lark").read_bytes()
    path = platformdirs.user_cache_path("ll-lsp") / f"tables-{__version__}-{zlib.crc32(grammar):x}"
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
        return Tables(*marshal.loads(path.read_bytes()))
    made = _made_by_lark(grammar.decode())
    with contextlib.suppress(OSError):  # Without the cache, starting takes a second longer.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}-{os.getpid()}")
        draft.write_bytes(marshal.dumps(tuple(made)))
        draft.replace(path)
    return made


def _made_by_lark(grammar: str) -> Tables:
    from lark import Lark
    from lark.common import ParserConf
    from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

    lark = Lark(grammar, parser=None, lexer="basic", keep_all_tokens=True, maybe_placeholders=False)
    analyser = LALR_Analyzer(ParserConf(lark.rules, {}, ["start"]))
    analyser.compute_lalr()  # type: ignore[no-untyped-call]
    table: Any = analyser.parse_table
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    states = [
        {intern(str(name)): to if act is Shift else ~numbers[to] for name, (act, to) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    start = table.start_states["start"]
    states[table.end_states["start"]][END] = start
    rules = []
    for rule in lark.rules:
        name = intern(str(rule.origin.name))
        is_inlined = name.startswith("_") or rule.options.expand1
        rules.append((len(rule.expansion), name, str(rule.alias or ("" if is_inlined else name))))
    literals = {intern(str(each.name)): str(each.pattern.value) for each in lark.terminals}
    return Tables(states, start, rules, literals)
