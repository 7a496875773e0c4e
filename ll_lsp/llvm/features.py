"""What differs between LLVM's releases. Each feature is the set of releases that have it.

A name that ends in `_CHECK` is a check that the parser or the verifier makes. Facts that are looked
up by a word, such as an attribute's, are in the other tables of this package.
"""

from ll_lsp.llvm.releases import between, since, until

# Types
TYPED_BY_DEFAULT = until(14)
TYPED_POINTERS = until(15)  # Later releases read both `i8*` and `i32*` as `ptr`.
SCALABLE_VECTORS = since(9)
IMPLIED_ALIGN = since(11)  # The parser works out an omitted `align` from the type.
EXPERIMENTAL_PTR = between(13, 13)  # `ptr` is one more type, beside the typed pointers.
FIRST_POINTER_DECIDES = between(15, 15)  # After a `T*`, `ptr` is refused.
X86_AMX_CHECK = since(13)
OPAQUE_POINTERS = since(15)  # `ptr` is read in full, and without being asked for.
SYMBOLIC_ADDRSPACE = since(16)
TARGET_TYPES = since(16)
SCALABLE_STRUCTS = since(17)
ZERO_INIT_CHECK = since(18)
RECURSION_CHECK = since(20)  # To other releases, a struct that holds itself has no size.
TARGET_ARITY_CHECK = since(20)
TARGET_STORAGE_CHECK = since(20)
OPAQUE_VALUE_CHECK = since(21)
NAMED_ADDRSPACE = since(22)
TOKEN_LIKE_TYPES = since(22)
BYTE_TYPES = since(23)

# Constants, names and comments
NUMBERED_LABELS = since(9)
NUMBERED_PARAMETERS = since(10)
POISON = since(12)
NUMBERING_GAPS = since(18)  # The numbers of locals need only increase.
SPLAT = since(18)
GLOBAL_NUMBERING_GAPS = since(19)
INRANGE_BOUNDS = since(19)
PTRAUTH = since(19)
BLOCK_COMMENTS = since(20)
DEACTIVATION_SYMBOLS = since(22)
HALF_LITERAL_CHECK = since(22)
SCALABLE_GEP_CHECK = since(22)
FLOAT_SPELLINGS = since(23)  # Any literal of the right width suits a type, whatever its letter.
ROUNDED_DECIMALS = since(23)

# Globals
FUNCTION_ADDRSPACE = since(8)
THREE_FIELD_CTORS = since(9)
PRIVATE_COMDATS = since(10)
EARLY_DATALAYOUT = since(11)  # The layout and the triple must come first.
RESOLVER_CHECK = since(14)
IFUNC_LINKAGE_CHECK = since(15)
RESOLVER_BODY_CHECK = since(15)
AVAILABLE_ALIASES = since(16)
DLLEXPORT_CHECK = since(16)
SPECIAL_USE_CHECK = since(17)
SIZED_GLOBAL_CHECK = since(21)
IFUNC_GLOBAL_CHECK = since(22)
IFUNC_METADATA = since(22)
AMDGPU_TRIPLES = since(23)  # `amdgpu9.42` and its kin are other names for `amdgcn`.
MODULE_ASM_LISTS = since(23)
LAYOUT_NULL_BITS = since(23)
LAYOUT_ELEMENT_ALIGNMENT = since(23)

# Instructions
FLOAT_XCHG = since(9)
ARRAY_FAST_MATH = since(10)
SCALABLE_VECTOR_TYPE = since(11)  # It is a class of its own, which checks tell apart.
ANY_ALLOCA_ADDRSPACE = since(13)
ANY_FAILURE_ORDERING = since(13)
ATOMIC_ALIGN = since(13)
NON_INTEGRAL_CASTS = since(13)
LARGE_ALIGNMENTS = since(14)
POINTER_XCHG = since(15)
SWIFTERROR_CHECK = since(15)
EMPTY_PHI = since(16)
VECTOR_ATOMICRMW = since(19)
STRUCT_FAST_MATH = since(20)
AMDGPU_ALLOCA_CHECK = since(21)
ATOMIC_VECTORS = since(22)
INTEGER_VECTOR_ATOMICRMW = since(23)
BLOCK_USE_LISTS = until(22)

# Attributes
POINTEE_MATCH_CHECK = until(16)
ALIGN_PARENTHESES = since(11)
TYPED_ABI_ATTRIBUTES = since(12)
FUNCTION_ALIGN_PARENTHESES = since(13)
VSCALE_MIN_CHECK = since(14)
BYVAL_ALIGN_CHECK = between(15, 18)
PRESPLIT_BY_FRONT_END = since(14)  # Earlier releases mark a coroutine themselves.
PRESPLIT_ATTRIBUTE = since(15)  # It was `"coroutine.presplit"`.
SINKING_NEEDS_WILLRETURN = since(15)
MEMORY_ATTRIBUTE = since(16)
VSCALE_POWER_CHECK = since(17)
VFABI_CHECK = since(18)
ARGUMENT_SIZE_CHECK = since(19)
SIGNING_KEY_CHECK = since(19)
EMPTY_RANGES = since(20)
NAKED_USE_CHECK = since(20)
ZT0_UNDEF = since(20)
ALLOC_VARIANT_ZEROED = since(21)
CAPTURES_ATTRIBUTE = since(21)
IMMARG_RANGES = since(21)
MODULAR_FORMAT = since(22)

# Calls and inline assembly
AMDGPU_BYVAL_CHECK = since(12)
X86_INTR_BYVAL_CHECK = since(12)
ASM_UNWIND = since(13)
TAILCC_MUSTTAIL = since(13)
ASM_ELEMENTTYPE = since(14)
ATTACHEDCALL_FUNCTION = since(15)
CALL_ALIGN_CHECK = since(15)
LABEL_CONSTRAINTS = since(15)
CONVERGENCE_TOKENS = since(17)
CONVERGENT_CALL_CHECK = between(17, 20)
BUNDLE_METADATA = since(20)
ENTRY_CALL_CHECK = since(21)
CALLBR_INTRINSICS = since(22)
WHOLE_WAVE_FUNCTIONS = since(22)
MUSTTAIL_BITCAST = until(22)

# Intrinsics
CONSTRAINED_CASTS = since(9)
ASSUME_BUNDLES = since(11)
BSWAP_CHECK = since(11)
GATHER_ALIGN_CHECK = since(11)
MATRIX_CHECK = since(11)
ASSUME_EARLY_EXIT = between(12, 20)  # No bundle after `align` or its kin is checked.
STATEPOINT_BUNDLES_ONLY = since(12)
MISFIT_CHECK = between(13, 20)  # A wrong declaration must suit its intrinsic's attributes.
REDUCTION_CHECK = since(13)
SUBVECTOR_CHECK = since(13)
SPLICE_CHECK = since(14)
STATEPOINT_ELEMENTTYPE = since(15)
UNDEF_STATEPOINTS = since(15)
VP_CAST_CHECK = since(15)
GC_POINTER_CHECK = since(16)
CS_CHAIN = since(17)
FUNCLET_CHECK = since(17)
MATRIX_OPERAND_CHECK = since(17)
CHAIN_INREG_CHECK = since(18)
IMPLICIT_DECLARATIONS = since(18)  # A call declares an intrinsic.
PTRMASK_CHECK = since(18)
VECTOR_LRINT = since(18)
PARTIAL_REDUCE = since(19)
THREADLOCAL_CHECK = since(19)
VA_START_CHECK = since(19)
VECTOR_LROUND = since(20)
AREA_OFFSET_CHECK = since(21)
ASSUME_DEREFERENCEABLE = since(21)
CHAIN_END_CHECK = since(21)
INIT_EXEC_CHECK = since(21)
MISMATCH_KEEPS_ATTRIBUTES = since(21)
THREAD_POINTER_CHECK = since(21)
VP_SPLICE_CHECK = since(21)
WASM_THROW_INVOKE = since(21)
ASSUME_TRUE_CHECK = since(22)
IMPLICIT_UPGRADES = since(22)  # A call declares an intrinsic by an old name too.
SHADER_CHAIN_CALLS = since(22)
LDS_SIZE_CHECK = since(23)
STRIDE_WIDTH_CHECK = since(22)
FIXED_ASSUMPTIONS = since(23)  # Only a few attributes can be assumed.
VARIABLE_SPLICES = since(23)  # Any offset is read, and one out of range gives `poison`.

# Metadata
DEREFERENCEABLE_INTTOPTR = since(10)
PROF_CHECK = since(10)
ATTACHMENT_CHECK = since(11)  # The verifier visits attachments of every kind.
ANNOTATION = since(12)
ALIAS_SCOPE_CHECK = since(14)
INVARIANT_GROUP_CHECK = since(14)
ACCESS_GROUP_CHECK = since(15)
MEMPROF = since(15)
MIN_BEHAVIOUR = since(15)
KCFI = since(16)
NONNULL_CHECK = since(16)
ABSOLUTE_SYMBOL_CHECK = since(17)
ANNOTATION_TUPLES = since(17)
ASSOCIATED_CHECK = since(17)
EQUAL_BOUNDS_CHECK = since(17)
VECTOR_RANGES = since(17)
MEMPROF_TOTAL = since(19)
MMRA = since(19)
PAUTH_ABI_CHECK = since(19)
WEIGHT_ORIGIN = since(19)
MEMPROF_CONTEXTS = since(20)
NOALIAS_ADDRSPACE = since(20)
UNKNOWN_PROFILE = since(21)
VP_CHECK = since(21)
ALLOC_TOKEN = since(22)
AMDGPU_METADATA_CHECK = since(23)
CALLEE_TYPE = since(22)
CAPTURES_METADATA = since(22)
ERRNO_TBAA = since(22)
IMPLICIT_REF = since(22)
LOOP_CHECK = since(22)
MEMPROF_ONE_TAG = since(22)
NOFREE_METADATA = since(22)
UNKNOWN_PROFILE_PASS = since(22)
CALLGRAPH_METADATA = since(23)

# Debug info
LOCAL_TYPE_CHECK = since(8)
DECLARATION_DBG = since(9)
LOOP_LOCATION_CHECK = since(9)
RVALUE_ADDRSPACE = since(9)
ENTRY_VALUE_CHECK = since(10)
RESERVED_FLAG_CHECK = since(10)
UNTYPED_EXTERNS = since(11)
DISTINCT_DBG_CHECK = since(12)
EMBEDDED_SOURCE_CHECK = until(17)
NULL_ELEMENTS = between(12, 19)
ENTRY_VALUE_WITH_OPERATIONS = since(13)
ASSIGNMENT_TRACKING = since(16)
ENTRY_VALUE_AFTER_ARG = since(16)
INLINABLE_CALLS_ONLY = since(16)  # Only a call that can be inlined needs `!dbg`.
DECLARATION_CHECK = since(17)
RETAINED_IMPORTS = since(17)
ARG_LIST_IS_NO_NODE = since(18)
ARRAY_BASE_CHECK = since(18)
DEBUG_RECORDS = since(19)  # Calls to the `llvm.dbg` intrinsics are read as records too.
UNBOUNDED_SUBRANGES = since(19)
DBG_DECLARE_CHECK = since(21)
ASSIGNING_INTRINSICS = since(21)  # Any intrinsic can have `!DIAssignID`.
KEY_INSTRUCTIONS = since(21)
DBG_DECLARE_VALUE = since(22)
EXTRA_DATA_CHECK = since(22)
LANGUAGE_NAMES = since(22)
MEMBER_BOUNDS = since(22)
RETAINED_SCOPE_CHECK = since(22)
SUBRANGE_SETS = since(22)
RETAINED_TYPES = since(23)  # A subprogram retains its local types and static variables.
