"""Dumps of machine IR. They are compared as text, and never parsed."""

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.model.logs.dumps import Piece, Version, global_name

HEADER = "# Machine code for function "
FOOTER = "\n# End machine code for function "

_SLOT_INDEX = lazy.regex(r"\n[0-9]*B?\t")
"""It starts each line of a block for as long as an analysis that numbers them is alive."""
_INSTRUCTION = lazy.regex(r"\n  (?!successors: |liveins: |; )\S")


class MachineVersion(Version):
    """Its `key` is its text without slot indexes."""

    @property
    def is_code(self) -> bool:
        return True

    @cached_property
    def instructions(self) -> int:
        return len(_INSTRUCTION.findall(self.key, max(self.key.find("\nbb."), 0)))


def machine_function(text: str, line: int, known: dict[str, Piece]) -> Piece:
    """`text` starts with `HEADER`, on `line`. What is as it was in `known` keeps its version."""
    header = text.partition("\n")[0]
    name = global_name(header[len(HEADER) :].rpartition(": ")[0] or header[len(HEADER) :])
    footer = text.find(FOOTER)
    end = text.find("\n", footer + 1) if footer >= 0 else -1
    own = text[:end] if end >= 0 else text.rstrip("\n")
    old = known.get(name)
    if old and old.text == own:
        return Piece(old.version, line, old.text)
    key = _SLOT_INDEX.sub("\n", own) if "\n0B\t" in own else own
    is_same = old and old.version.key == key
    return Piece(old.version if old and is_same else MachineVersion(name, own, "", key), line, own)
