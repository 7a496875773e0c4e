"""The releases that read each type, opcode, flag and keyword. Those not listed are in all."""

from ll_lsp.llvm import keywords, types
from ll_lsp.llvm.releases import Releases, between, since, until

TYPES: dict[types.Type, Releases] = {
    types.BFLOAT: since(11),
    types.X86_AMX: since(12),
    types.X86_MMX: until(19),
}
OPCODES = {
    "fneg": since(8),
    "callbr": since(9),
    "freeze": since(10),
    "ptrtoaddr": since(22),
    **dict.fromkeys(("bitextract", "bitinsert"), since(23)),
}
EXPRESSIONS = {
    **dict.fromkeys(("extractvalue", "insertvalue", "udiv", "sdiv", "urem", "srem"), until(14)),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem"), until(14)),
    "fneg": between(8, 15),
    "select": until(16),
    **dict.fromkeys(("and", "or", "lshr", "ashr", "zext", "sext"), until(17)),
    **dict.fromkeys(("fptrunc", "fpext", "uitofp", "sitofp", "fptoui", "fptosi"), until(17)),
    **dict.fromkeys(("icmp", "fcmp", "shl"), until(18)),
    "mul": until(20),
    "ptrtoaddr": since(22),
}
_FAST_MATH = {
    "select": since(9),
    "phi": since(10),
    **dict.fromkeys(("fptrunc", "fpext"), since(20)),
    **dict.fromkeys(("uitofp", "sitofp"), since(23)),
}
FLAGS = {
    ("or", "disjoint"): since(18),
    ("zext", "nneg"): since(18),
    ("uitofp", "nneg"): since(19),
    **{("trunc", flag): since(19) for flag in ("nuw", "nsw")},
    **{("getelementptr", flag): since(19) for flag in ("nuw", "nusw")},
    ("icmp", "samesign"): since(20),
    **{(opcode, "elementwise"): since(23) for opcode in ("load", "store", "atomicrmw")},
    **{
        (opcode, flag): releases
        for opcode, releases in _FAST_MATH.items()
        for flag in keywords.FAST_MATH_FLAGS
    },
}
ATOMIC_OPERATIONS = {
    **dict.fromkeys(("fadd", "fsub"), since(9)),
    **dict.fromkeys(("fmax", "fmin"), since(15)),
    **dict.fromkeys(("uinc_wrap", "udec_wrap"), since(16)),
    **dict.fromkeys(("usub_cond", "usub_sat"), since(20)),
    **dict.fromkeys(("fmaximum", "fminimum"), since(21)),
    **dict.fromkeys(("fmaximumnum", "fminimumnum"), since(23)),
}
WORDS = {
    "partition": since(9),
    "typeidCompatibleVTable": since(9),
    **dict.fromkeys(("flags", "blockcount"), since(11)),
    "dso_local_equivalent": since(12),
    "noduplicates": until(12),
    "deplibs": until(12),
    "nodeduplicate": since(13),
    "no_cfi": since(14),
    **dict.fromkeys(keywords.SANITIZER_OPTIONS, since(15)),
    "code_model": since(18),
    "prefalign": since(23),
}
"""The keywords of properties, comdats, directives, summary entries and wrappers of globals."""
