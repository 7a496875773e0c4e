"""The opcodes of instructions and constant expressions, their families, flags and predicates."""

from enum import StrEnum, auto

from ll_lsp.llvm import keywords


class Opcode(StrEnum):
    """Each equals its spelling: `Opcode.CALL == "call"`."""

    RET = auto()
    BR = auto()
    SWITCH = auto()
    INDIRECTBR = auto()
    INVOKE = auto()
    CALLBR = auto()
    RESUME = auto()
    UNREACHABLE = auto()
    CLEANUPRET = auto()
    CATCHRET = auto()
    CATCHSWITCH = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    UDIV = auto()
    SDIV = auto()
    UREM = auto()
    SREM = auto()
    SHL = auto()
    LSHR = auto()
    ASHR = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    FNEG = auto()
    FADD = auto()
    FSUB = auto()
    FMUL = auto()
    FDIV = auto()
    FREM = auto()
    TRUNC = auto()
    ZEXT = auto()
    SEXT = auto()
    FPTRUNC = auto()
    FPEXT = auto()
    UITOFP = auto()
    SITOFP = auto()
    FPTOUI = auto()
    FPTOSI = auto()
    INTTOPTR = auto()
    PTRTOINT = auto()
    PTRTOADDR = auto()
    BITCAST = auto()
    ADDRSPACECAST = auto()
    ALLOCA = auto()
    LOAD = auto()
    STORE = auto()
    FENCE = auto()
    CMPXCHG = auto()
    ATOMICRMW = auto()
    GETELEMENTPTR = auto()
    EXTRACTELEMENT = auto()
    INSERTELEMENT = auto()
    SHUFFLEVECTOR = auto()
    EXTRACTVALUE = auto()
    INSERTVALUE = auto()
    BITEXTRACT = auto()
    BITINSERT = auto()
    FREEZE = auto()
    ICMP = auto()
    FCMP = auto()
    PHI = auto()
    SELECT = auto()
    CALL = auto()
    VA_ARG = auto()
    LANDINGPAD = auto()
    CATCHPAD = auto()
    CLEANUPPAD = auto()


def _family(spellings: str) -> frozenset[Opcode]:
    return frozenset(map(Opcode, spellings.split()))


OPCODES = frozenset(Opcode)
INTEGER_BINARY = _family("add sub mul udiv sdiv urem srem shl lshr ashr and or xor")
FLOAT_BINARY = _family("fadd fsub fmul fdiv frem")
BINARY = INTEGER_BINARY | FLOAT_BINARY
POINTER_CASTS = _family("bitcast addrspacecast")
CASTS = POINTER_CASTS | _family(
    "trunc zext sext fptrunc fpext uitofp sitofp fptoui fptosi inttoptr ptrtoint ptrtoaddr"
)
CALLS = _family("call invoke callbr")
TERMINATORS = _family(
    "ret br switch indirectbr invoke callbr resume unreachable cleanupret catchret catchswitch"
)

_FAST = keywords.FAST_MATH_FLAGS
FAST_BY_RESULT = ("select", "phi", "call")
"""These take fast-math flags only if they give floating-point numbers."""
FLAGS_BY_OPCODE = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), frozenset({"nuw", "nsw"})),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), frozenset({"exact"})),
    **dict.fromkeys((*FLOAT_BINARY, *FAST_BY_RESULT), _FAST),
    **dict.fromkeys(("fneg", "fcmp", "fptrunc", "fpext", "sitofp"), _FAST),
    "or": frozenset({"disjoint"}),
    "icmp": frozenset({"samesign"}),
    "zext": frozenset({"nneg"}),
    "uitofp": _FAST | {"nneg"},
    "getelementptr": frozenset({"inbounds", "nusw", "nuw"}),
}

PREDICATES = {"icmp": keywords.INTEGER_PREDICATES, "fcmp": keywords.FLOAT_PREDICATES}
_ORDERS = ("lt", "le", "gt", "ge")
NEAREST_PREDICATES: dict[str, dict[str, tuple[str, ...]]] = {
    "icmp": {
        **{sign + "eq": ("eq",) for sign in "ou"},
        **{sign + "ne": ("ne",) for sign in "ou"},
        **{f"o{order}": (f"s{order}", f"u{order}") for order in _ORDERS},
    },
    "fcmp": {
        "eq": ("oeq", "ueq"),
        "ne": ("une", "one"),
        **{f"s{order}": (f"o{order}", f"u{order}") for order in _ORDERS},
    },
}
"""What the other comparison's predicates may have meant."""
