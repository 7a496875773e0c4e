"""Keyword attributes: which releases read each, where it may stand and which types it suits."""

from enum import Enum
from itertools import combinations
from typing import NamedTuple

from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL, NONE, Releases, since
from ll_lsp.llvm.tables import parse_releases, read_lines


class AttrPosition(Enum):
    FUNCTION = "function"
    PARAMETER = "parameter"
    RESULT = "result"

    __hash__ = object.__hash__  # An enumeration's own runs Python code at each look-up.


class Argument(Enum):
    """What follows an attribute's keyword. Each value is an example."""

    NONE = ""
    TYPE = "(i32)"
    ALIGNMENT = " 8"
    INTEGER = "(8)"
    INTEGERS = "(1, 2)"
    STRING = '("alloc,zeroed")'
    KEYWORD = "(sync)"
    MEMORY = "(argmem: read)"
    CAPTURES = "(none)"
    FLOAT_CLASSES = "(nan inf)"
    DENORMAL_MODES = "(preservesign)"
    RANGE = "(i32 0, 4)"
    RANGES = "((0, 4))"


class TypeClass(Enum):
    """The kinds of type that attributes tell apart, in the order of the table's columns."""

    INTEGER = "integers"
    INTEGER_VECTOR = "integer vectors"
    POINTER = "pointers"
    POINTER_VECTOR = "pointer vectors"
    FLOAT = "floats"
    FLOAT_VECTOR = "float vectors"
    FLOAT_ARRAY = "arrays of floats"
    FLOAT_STRUCT = "structs of one float type"
    OTHER = "other types"
    VOID = "void"

    __hash__ = object.__hash__


class AttributeInfo(NamedTuple):
    name: str
    argument: Argument
    bare: Releases
    """The releases that read it without an argument."""
    with_argument: Releases
    """The releases that read it with one."""
    places: dict[AttrPosition, Releases]
    """For each place, the releases that allow it there."""
    types: dict[TypeClass, Releases]
    """For each kind of type, the releases that allow it on a parameter or result of that kind."""

    @property
    def releases(self) -> Releases:
        return self.bare | self.with_argument

    def types_in(self, release: int) -> list[TypeClass]:
        return [kind for kind, releases in self.types.items() if release in releases]


_ARGUMENTS = {
    "align": Argument.ALIGNMENT,
    "alignstack": Argument.INTEGER,
    "allockind": Argument.STRING,
    "allocsize": Argument.INTEGERS,
    "captures": Argument.CAPTURES,
    "dead_on_return": Argument.INTEGER,
    "denormal_fpenv": Argument.DENORMAL_MODES,
    "dereferenceable": Argument.INTEGER,
    "dereferenceable_or_null": Argument.INTEGER,
    "initializes": Argument.RANGES,
    "memory": Argument.MEMORY,
    "nofpclass": Argument.FLOAT_CLASSES,
    "range": Argument.RANGE,
    "uwtable": Argument.KEYWORD,
    "vscale_range": Argument.INTEGERS,
}


def _load() -> dict[str, AttributeInfo]:
    attributes = {}
    places, kinds = list(AttrPosition), list(TypeClass)
    for line in read_lines("attributes.tsv"):
        name, takes_type, *cells = line.split("\t")
        bare, with_argument, *columns = map(parse_releases, cells)
        attributes[name] = AttributeInfo(
            name,
            Argument.TYPE if takes_type == "yes" else _ARGUMENTS.get(name, Argument.NONE),
            bare,
            with_argument,
            dict(zip(places, columns[: len(places)], strict=True)),
            dict(zip(kinds, columns[len(places) :], strict=True)),
        )
    return attributes


ATTRIBUTES = _load()
TYPE_ATTRIBUTES = frozenset(
    name for name, info in ATTRIBUTES.items() if info.argument is Argument.TYPE
)

MEMORY_LOCATIONS: dict[str, Releases] = {
    "argmem": ALL,
    "inaccessiblemem": ALL,
    "errnomem": since(21),
    "target_mem0": since(22),
    "target_mem1": since(22),
    "target_mem": since(23),
}

Conflicts = dict[frozenset[str], Releases]


def _exclusive(names: str, releases: Releases = ALL) -> Conflicts:
    return {frozenset(pair): releases for pair in combinations(names.split(), 2)}


def _sme_states(storage: str, releases: Releases) -> Conflicts:
    states = " ".join(
        f'"aarch64_{s}_{storage}"' for s in ("new", "in", "out", "inout", "preserves")
    )
    agnostic = _exclusive(f'{states} "aarch64_za_state_agnostic"', since(20))
    return agnostic | _exclusive(states, releases)


PARAMETER_CONFLICTS = {
    **_exclusive("byval inalloca preallocated byref nest sret inreg"),
    **_exclusive("sret inreg", NONE),
    **_exclusive("inalloca readonly"),
    **_exclusive("sret returned"),
    **_exclusive("zeroext signext"),
    **_exclusive("readnone readonly writeonly"),
    **_exclusive("writable readnone"),
    **_exclusive("writable readonly"),
}
FUNCTION_CONFLICTS = {
    **_exclusive("noinline alwaysinline"),
    **_exclusive("optnone optdebug optsize"),
    **_exclusive("optnone optdebug minsize"),
    **_exclusive("sanitize_realtime sanitize_realtime_blocking"),
    **_exclusive("readnone readonly writeonly", ALL - features.MEMORY_ATTRIBUTE),
    **_exclusive("readnone inaccessiblememonly", ALL - features.MEMORY_ATTRIBUTE),
    **_exclusive("readnone inaccessiblemem_or_argmemonly", ALL - features.MEMORY_ATTRIBUTE),
    **_exclusive('"aarch64_pstate_sm_enabled" "aarch64_pstate_sm_compatible"', since(16)),
    **_sme_states("za", since(19)),
    **_sme_states("zt0", since(18)),
}
