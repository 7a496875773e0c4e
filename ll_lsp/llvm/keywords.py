"""The keywords of textual IR by their role, other than opcodes, attributes and conventions."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TAIL_MARKERS = _words("tail musttail notail")
TOP_LEVEL = _words("define declare attributes target source_filename module deplibs")
USE_LIST_ORDERS = _words("uselistorder uselistorder_bb")
DEBUG_RECORDS = _words("#dbg_value #dbg_declare #dbg_declare_value #dbg_assign #dbg_label")

FAST_MATH_FLAGS = _words("fast nnan ninf nsz arcp contract afn reassoc")
FLAGS = FAST_MATH_FLAGS | _words("nuw nsw nusw exact disjoint inbounds nneg samesign")

INTEGER_PREDICATES = _words("eq ne slt sgt sle sge ult ugt ule uge")
FLOAT_PREDICATES = _words("false oeq one olt ogt ole oge ord uno ueq une ult ugt ule uge true")

ORDERINGS = _words("unordered monotonic acquire release acq_rel seq_cst")
ATOMIC_OPERATIONS = _words(
    "xchg add sub and nand or xor max min umax umin "
    "fadd fsub fmax fmin fmaximum fminimum fmaximumnum fminimumnum "
    "uinc_wrap udec_wrap usub_cond usub_sat"
)

CONSTANTS = _words("true false null none undef poison zeroinitializer")

LINKAGES = _words(
    "private internal weak weak_odr linkonce linkonce_odr available_externally "
    "appending common extern_weak external"
)
REPLACEABLE = _words("weak linkonce extern_weak common")
"""The linkages with which the linker may choose a definition that does something else."""
REFINABLE = _words("weak_odr linkonce_odr available_externally")
"""The linkages with which it may choose the same source code, optimised in another way."""
PREEMPTION = _words("dso_local dso_preemptable")
VISIBILITIES = _words("default hidden protected")
DLL_STORAGE = _words("dllimport dllexport")
UNNAMED_ADDRESS = _words("unnamed_addr local_unnamed_addr")
MODIFIERS = LINKAGES | PREEMPTION | VISIBILITIES | DLL_STORAGE | UNNAMED_ADDRESS
THREAD_LOCAL_MODELS = _words("localdynamic initialexec localexec")
COMDAT_KINDS = _words("any exactmatch largest nodeduplicate noduplicates samesize")
SANITIZER_OPTIONS = _words(
    "no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit"
)
