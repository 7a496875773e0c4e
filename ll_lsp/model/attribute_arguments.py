"""Reads the parenthesised arguments of attributes, which the grammar leaves as tokens."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

from ll_lsp.llvm.attributes import MEMORY_LOCATIONS
from ll_lsp.llvm.memory_effects import MODE_WORDS
from ll_lsp.model.constants import signed
from ll_lsp.syntax import ast
from ll_lsp.syntax.build.types import integer_value

T = TypeVar("T")

CAPTURE_COMPONENTS = ("none", "address", "address_is_null", "provenance", "read_provenance")
FLOAT_CLASSES = (
    *("all", "nan", "snan", "qnan", "inf", "ninf", "pinf", "norm", "nnorm", "pnorm"),
    *("sub", "nsub", "psub", "zero", "nzero", "pzero"),
)
ALL_FLOAT_CLASSES = 0x3FF
DENORMAL_MODES = ("ieee", "preservesign", "positivezero", "dynamic")
ALLOCATION_KINDS = ("alloc", "realloc", "free", "uninitialized", "zeroed", "aligned")


class BadArgument(Exception):
    def __init__(self, place: ast.Node, message: str, choices: Collection[str] = ()) -> None:
        self.place = place
        self.message = message
        self.choices = choices
        """The words that could stand at `place`."""


class _Token(NamedTuple):
    text: str
    place: ast.Node
    type: str = ""


class _Cursor:
    def __init__(self, attribute: ast.Attribute) -> None:
        if attribute.arguments is None:
            raise BadArgument(attribute, f"`{attribute.name}` needs an argument in parentheses")
        self._tokens = [*_split_labels(attribute.arguments)][::-1]
        self._end = _Token("", attribute.arguments)

    @property
    def next(self) -> _Token:
        return self._tokens[-1] if self._tokens else self._end

    @property
    def at_end(self) -> bool:
        return not self._tokens

    def accept(self, text: str) -> bool:
        return self.next.text == text and bool(self._tokens.pop())

    def word(self, choices: Collection[str]) -> str:
        if self.next.text not in choices:
            raise self.expected(" or ".join(f"`{choice}`" for choice in choices), choices)
        return self._tokens.pop().text

    def integer(self, bits: int | None = None) -> int:
        """The next integer. With `bits`, it must fit so many bits without a sign."""
        if self.next.type != "INTEGER":
            raise self.expected("a number")
        token = self._tokens.pop()
        value = integer_value(token.text)
        if bits and not 0 <= value < 1 << bits:
            raise BadArgument(token.place, f"this must be from 0 to {(1 << bits) - 1}")
        return value

    def string(self) -> _Token:
        if self.next.type != "STRING":
            raise self.expected("a string")
        return self._tokens.pop()

    def more(self) -> bool:
        """Passes a comma; without one, the list must end."""
        if self.accept(","):
            return True
        self.finish("`,` or `)`")
        return False

    def finish(self, wanted: str = "`)`") -> None:
        if self._tokens:
            raise self.expected(wanted)

    def expected(self, wanted: str, choices: Collection[str] = ()) -> BadArgument:
        if self.at_end:
            return BadArgument(self.next.place, f"expected {wanted} before the `)`")
        return BadArgument(self.next.place, f"expected {wanted} here", choices)


def _split_labels(arguments: ast.Word) -> Iterator[_Token]:
    for word in arguments.inner:
        if word.type == "LABEL":
            yield _Token(word.text, ast.between(word.start, word.end - 1))
            yield _Token(":", ast.between(word.end - 1, word.end))
        else:
            yield _Token(word.text, word, word.type)


def readable(read: Callable[[ast.Attribute], T], attribute: ast.Attribute) -> T | None:
    """What one of the readers below makes of an attribute, or None if it is malformed."""
    with suppress(BadArgument):
        return read(attribute)
    return None


def memory(attribute: ast.Attribute) -> dict[str, int]:
    """The mode allowed for each location that is named, and under "" for all the others."""
    cursor = _Cursor(attribute)
    modes = {"": 0}
    while True:
        place = cursor.next.place
        word = cursor.word((*MODE_WORDS, *MEMORY_LOCATIONS))
        if word == "target_mem" and any(known.startswith(word) for known in modes.keys() - {word}):
            raise BadArgument(place, "`target_mem` must come before the numbered ones")
        if word in MEMORY_LOCATIONS:
            cursor.word((":",))
            modes[word] = MODE_WORDS.index(cursor.word(MODE_WORDS))
        elif len(modes) > 1:
            raise BadArgument(place, "the access to all other memory must come first")
        else:
            modes[""] = MODE_WORDS.index(word)
        if not cursor.more():
            return modes


def captures(attribute: ast.Attribute) -> dict[str, list[str]]:
    """What may be captured through the result (under "ret"), and in other ways (under "")."""
    cursor = _Cursor(attribute)
    found: dict[str, list[str]] = {"": []}
    components = found[""]
    while True:
        place = cursor.next.place
        if cursor.accept("ret"):
            if "ret" in found:
                raise BadArgument(place, "`ret:` can be given only once")
            cursor.word((":",))
            components = found["ret"] = []
        place = cursor.next.place
        components.append(cursor.word(CAPTURE_COMPONENTS))
        if "none" in components and len(components) > 1:
            raise BadArgument(place, "`none` cannot be listed together with anything else")
        if not cursor.more():
            return found


def float_classes(attribute: ast.Attribute) -> list[str] | int:
    """The names of the classes, or their mask."""
    cursor = _Cursor(attribute)
    if cursor.next.type == "INTEGER":
        place, mask = cursor.next.place, cursor.integer()
        if not 0 < mask <= ALL_FLOAT_CLASSES:
            raise BadArgument(place, f"a mask of classes is from 1 to {ALL_FLOAT_CLASSES}")
        cursor.finish()
        return mask
    classes: list[str] = []
    while not (classes and cursor.at_end):
        if cursor.next.text not in FLOAT_CLASSES:
            raise cursor.expected("a class of floats, such as `nan` or `inf`,", FLOAT_CLASSES)
        classes.append(cursor.word(FLOAT_CLASSES))
    return classes


def byte_ranges(attribute: ast.Attribute) -> list[range]:
    """The argument of `initializes`."""
    cursor = _Cursor(attribute)
    ranges: list[range] = []
    while True:
        start = cursor.next.place.start
        cursor.word(("(",))
        first = signed(cursor.integer(), 64)
        cursor.word((",",))
        stop = signed(cursor.integer(), 64)
        place = ast.between(start, cursor.next.place.end)
        cursor.word((")",))
        if first >= stop:
            raise BadArgument(place, "a range must end after it starts")
        if ranges and first <= ranges[-1].stop:
            raise BadArgument(place, "a range must start after the last one ends, with a gap")
        ranges.append(range(first, stop))
        if not cursor.more():
            return ranges


def byte_count(attribute: ast.Attribute) -> int:
    """The argument of `dead_on_return`, `dereferenceable` and `dereferenceable_or_null`."""
    cursor = _Cursor(attribute)
    place, count = cursor.next.place, cursor.integer()
    if count <= 0:
        raise BadArgument(place, "the number of bytes must be 1 or more")
    cursor.finish()
    return count


def stack_alignment(attribute: ast.Attribute) -> int:
    cursor = _Cursor(attribute)
    place, alignment = cursor.next.place, cursor.integer(32)
    if alignment.bit_count() != 1:
        raise BadArgument(place, f"alignment {alignment} is not a power of two")
    cursor.finish()
    return alignment


def one_or_two_integers(attribute: ast.Attribute) -> list[int]:
    """The arguments of `allocsize` and `vscale_range`."""
    cursor = _Cursor(attribute)
    numbers = [cursor.integer(32)]
    if cursor.more():
        numbers.append(cursor.integer(32))
        cursor.finish()
    if attribute.name == "allocsize" and numbers[1:] == numbers[:1]:
        raise BadArgument(attribute, "the size and the count must be different parameters")
    return numbers


def allocation_kinds(attribute: ast.Attribute) -> set[str]:
    cursor = _Cursor(attribute)
    token = cursor.string()
    cursor.finish()
    kinds = token.text.strip('"').split(",")
    for kind in kinds:
        if kind not in ALLOCATION_KINDS:
            choices = ", ".join(ALLOCATION_KINDS)
            raise BadArgument(token.place, f"`{kind}` is not a kind of allocation: use {choices}")
    return set(kinds)


def denormal_modes(attribute: ast.Attribute) -> dict[str, list[str]]:
    """The modes of outputs and inputs for `float` (under "float"), and for the rest (under "")."""
    cursor = _Cursor(attribute)

    def modes() -> list[str]:
        output = cursor.word(DENORMAL_MODES)
        return [output, cursor.word(DENORMAL_MODES) if cursor.accept("|") else output]

    found = {} if cursor.next.text == "float" else {"": modes()}
    if not found or (cursor.more() and not cursor.at_end):
        cursor.word(("float",))
        cursor.word((":",))
        found["float"] = modes()
    cursor.finish()
    return found


def unwind_table(attribute: ast.Attribute) -> str:
    cursor = _Cursor(attribute)
    kind = cursor.word(("sync", "async"))
    cursor.finish()
    return kind


READERS: dict[str, Callable[[ast.Attribute], object]] = {
    "alignstack": stack_alignment,
    "allockind": allocation_kinds,
    "allocsize": one_or_two_integers,
    "captures": captures,
    "dead_on_return": byte_count,
    "denormal_fpenv": denormal_modes,
    "dereferenceable": byte_count,
    "dereferenceable_or_null": byte_count,
    "initializes": byte_ranges,
    "memory": memory,
    "nofpclass": float_classes,
    "uwtable": unwind_table,
    "vscale_range": one_or_two_integers,
}
