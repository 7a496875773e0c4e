"""What the verifier demands of operand bundles and of intrinsics' arguments, by name."""

from ll_lsp.llvm.releases import ALL, Releases, since, until

BUNDLE_TAGS = {
    **dict.fromkeys(("deopt", "funclet", "gc-transition"), ALL),
    "cfguardtarget": since(10),
    "preallocated": since(11),
    "gc-live": since(11),
    "clang.arc.attachedcall": since(13),
    "ptrauth": since(15),
    "kcfi": since(16),
    "convergencectrl": since(18),
}
"""The tags of operand bundles, each with the releases that check it."""
BUNDLE_OPERANDS = {
    **dict.fromkeys(("funclet", "cfguardtarget", "preallocated", "kcfi", "convergencectrl"), 1),
    "ptrauth": 2,
}
ARC_FUNCTIONS = {"retain": ALL, "unsafeClaim": ALL, "claim": since(21) | until(13)}

_FLAG = range(2)
_FLOAT_CLASSES = range(1 << 10)
IMMEDIATE_LIMITS: dict[str, dict[int, tuple[range, Releases]]] = {
    "prefetch": {1: (_FLAG, ALL), 2: (range(4), ALL), 3: (_FLAG, since(16))},
    "aarch64.prefetch": {1: (_FLAG, ALL), 2: (range(4), ALL), 3: (_FLAG, ALL), 4: (_FLAG, ALL)},
    "aarch64.range.prefetch": {1: (_FLAG, ALL), 2: (_FLAG, ALL)},
    "amdgcn.cs.chain": {4: (_FLAG, since(23))},
    "is.fpclass": {1: (_FLOAT_CLASSES, since(16))},
    "vp.is.fpclass": {1: (_FLOAT_CLASSES, since(18))},
    "invariant.start": {0: (range(-1, 1 << 63), since(12))},
    "get.vector.length": {1: (range(1, 1 << 31), ALL)},
    **{
        f"nvvm.setmaxnreg.{change}.sync.aligned.u32": {0: (range(24, 257, 8), ALL)}
        for change in ("inc", "dec")
    },
    **{
        f"nvvm.fence.proxy.tensormap_generic.acquire.{scope}": {1: (range(128, 129), ALL)}
        for scope in ("cta", "cluster", "gpu", "sys")
    },
}
"""What the verifier demands beyond the ranges in the tables of intrinsics."""
NEEDING_ELEMENTTYPE = {"preserve": since(13), "aarch64": since(15), "arm": since(15)}
LATER_ATTRIBUTES = {
    "noundef": (("llvm.",), since(19)),
    "nocapture": (("llvm.masked.", "llvm.nvvm.isspacep."), since(16)),
    "readnone": (("llvm.init.trampoline",), since(14)),
    "returned": (("llvm.objc.",), since(18)),
}
"""The tables give an intrinsic its newest attributes. These say from when some surely had them."""
