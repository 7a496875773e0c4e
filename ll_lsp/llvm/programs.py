"""What differs between the releases of LLVM's programs. Each is the set that has it."""

from ll_lsp.llvm.releases import since, until

NEW_PASS_MANAGER = since(13)  # `opt` uses it for a legacy list too, unless told not to.
LEGACY_PASS_LISTS = until(15)  # `opt -sroa -licm`
PRINT_CHANGED = since(13)
QUIET_PASS_MANAGER = since(13)  # `-debug-pass-manager=quiet`, which leaves out the analyses
BISECT_PRINTS_IR = since(16)  # `-opt-bisect-print-ir-path`
QUIET_BISECT = since(20)  # `-opt-bisect-verbose=false`
PASS_NUMBERS = since(19)  # `-print-before-pass-number`
PASS_NUMBER_LISTS = since(22)  # That option takes several numbers.
REDUCE_REPEATS = since(15)  # `llvm-reduce` goes over its passes until they remove nothing.
