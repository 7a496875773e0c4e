"""The keywords of textual IR, by the part they play. Attributes and conventions have their own."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INTEGER_BINARY = _words("add sub mul udiv sdiv urem srem shl lshr ashr and or xor")
FLOAT_BINARY = _words("fadd fsub fmul fdiv frem")
BINARY = INTEGER_BINARY | FLOAT_BINARY
CASTS = _words(
    "trunc zext sext fptrunc fpext uitofp sitofp fptoui fptosi "
    "inttoptr ptrtoint ptrtoaddr bitcast addrspacecast"
)
TERMINATORS = _words(
    "ret br switch indirectbr invoke callbr resume unreachable cleanupret catchret catchswitch"
)
OPCODES = (
    BINARY
    | CASTS
    | TERMINATORS
    | _words(
        "fneg freeze icmp fcmp phi select call va_arg landingpad catchpad cleanuppad "
        "alloca load store fence cmpxchg atomicrmw getelementptr "
        "extractelement insertelement shufflevector extractvalue insertvalue"
    )
)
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
