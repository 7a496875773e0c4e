"""A rule's page, in Markdown that also reads well in a terminal."""

from textwrap import dedent, fill

from ll_lsp.checking.finding import Rule

_WIDTH = 100


def page(rule: Rule) -> str:
    parts = [f"## {rule.code}", _paragraphs(f"{rule.summary} Severity: {rule.severity}.")]
    parts.append(_paragraphs(rule.why))
    if rule.bad:
        judged = f", with `--llvm-version {rule.release}`" if rule.release else ""
        parts += [f"Reported{judged}:", _code(rule.bad), "Mended:", _code(rule.good)]
    if rule.fix:
        parts.append(_paragraphs(f"Fix: {rule.fix}"))
    return "\n\n".join(parts) + "\n"


def _paragraphs(text: str) -> str:
    lines = dedent(text).strip().split("\n")
    return "\n".join(
        fill(line, _WIDTH, break_long_words=False, break_on_hyphens=False) for line in lines
    )


def _code(example: str) -> str:
    return f"```llvm\n{dedent(example).strip()}\n```"
