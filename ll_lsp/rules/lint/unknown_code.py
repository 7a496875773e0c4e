"""Ignore comments that name a code which no rule has."""

from functools import partial

from ll_lsp.checking import Findings, Fix, Rule, Severity, chunk_check
from ll_lsp.checking.ignore_comments import named_codes
from ll_lsp.checking.registry import all_rules
from ll_lsp.edit import Edit
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk, Span
from ll_lsp.syntax.lookalikes import nearest

UNKNOWN_CODE = Rule(
    "unknown-code",
    Severity.HINT,
    "Reports a code in an `ll-lsp: ignore[…]` comment that no rule has.",
    why="It ignores nothing. The code is misspelt, or belongs to a newer ll-lsp.",
    bad="; ll-lsp: ignore-file[unused-valeu]\n@g = global i8 0",
    good="; ll-lsp: ignore-file[unused-value]\n@g = global i8 0",
    fix="Changes it to a code that is spelt much like it. Unsafe: it is a guess.",
)


@chunk_check(UNKNOWN_CODE)
def check(module: Module, chunk: Chunk) -> Findings:
    for code in named_codes(chunk):
        if code.text not in all_rules():
            message = f"no rule has the code `{code.text}`, so this ignores nothing"
            yield UNKNOWN_CODE.at(code, message, fixes=partial(_guesses, code))


def _guesses(code: Span) -> list[Fix]:
    guesses = nearest(code.text, all_rules())
    return [Fix(f"Change to `{guess}`", [Edit(code, guess)]) for guess in guesses]
