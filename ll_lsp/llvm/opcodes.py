"""The opcodes of instructions and constant expressions, and their families."""

from enum import StrEnum, auto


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
