"""The old intrinsics that LLVM rewrites while it loads a module, and so never judges as written.

Patterns are matched at the start of a name, after `llvm.`.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ll_lsp.llvm.intrinsics import PREFIX, Intrinsic, Match, lookup, mangled_name
from ll_lsp.llvm.releases import OLDEST
from ll_lsp.llvm.types import VOID, FunctionType


class Upgrade(NamedTuple):
    successor: str | None
    """The intrinsic that takes over, without a suffix; None if instructions do, or several."""
    new_name: str | None = None
    """The full modern name, when changing the name is the whole upgrade."""
    dropped: int | None = None
    """The position of a parameter, when losing it is the whole upgrade."""
    extended: FunctionType | None = None
    """The modern type, when the upgrade only adds arguments at the end."""


# Each old name, and the intrinsic that replaced it.
_SUCCESSORS = {
    r"(?:arm|aarch64)\.rbit|aarch64\.neon\.rbit|nvvm\.brev(?:32|64)$": "bitreverse",
    r"(?:arm|aarch64)\.thread\.pointer$": "thread.pointer",
    r"(arm|aarch64)\.neon\.(bfmmla|bfmlal[bt])\.v4f32\.v16i8$": r"\1.neon.\2",
    r"arm\.neon\.vclz\.|nvvm\.clz\.i$": "ctlz",
    r"arm\.neon\.vcnt\.|nvvm\.popc\.i$": "ctpop",
    r"arm\.neon\.vq(add|sub)([su])\.": r"\2\1.sat",
    r"arm\.neon\.vrinta\.": "round",
    r"arm\.(?:neon|mve)\.vrintn\.v|aarch64\.neon\.frintn": "roundeven",
    r"arm\.neon\.vrintm\.": "floor",
    r"arm\.neon\.vrintp\.": "ceil",
    r"arm\.neon\.vrintx\.": "rint",
    r"arm\.neon\.vrintz\.": "trunc",
    r"aarch64\.sve\.(bfdot|bfmlal[bt])\.lane$": r"aarch64.sve.\1.lane.v2",
    r"aarch64\.sve\.bfmmla$": "aarch64.sve.fmmla",
    r"aarch64\.sve\.ld([234])(?:\.nxv|$)": r"aarch64.sve.ld\1.sret",
    r"aarch64\.sve\.rev\.nxv": "vector.reverse",
    r"amdgcn\.alignbit$": "fshr",
    r"amdgcn\.ldexp\.": "ldexp",
    r"experimental\.vector\.(extract|insert|reverse|splice|(?:de)?interleave2)\.(?!last)": (
        r"vector.\1"
    ),
    r"experimental\.vector\.partial\.reduce\.add": "vector.partial.reduce.add",
    r"experimental\.vector\.reduce\.(add|mul|and|x?or|[suf]m(?:ax|in))\.[a-z]\d": (
        r"vector.reduce.\1"
    ),
    r"experimental\.vector\.reduce\.v2\.(fadd|fmul)\.[fi]\d": r"vector.reduce.\1",
    r"experimental\.stepvector\.": "stepvector",
    r"flt\.rounds": "get.rounding",
    r"invariant\.group\.barrier": "launder.invariant.group",
    r"nvvm\.(max|min)\.(?:s|i|ll)$": r"s\1",
    r"nvvm\.(max|min)\.u(?:s|i|ll)$": r"u\1",
    r"riscv\.(sm4ks|sm4ed|sha256s(?:ig|um)[01]|sm3p[01])\.": r"riscv.\1",
    r"riscv\.clmul\.i(?:32|64)$": "clmul",
    r"x86\.bmi\.(pdep|pext)\.(?:32|64)$": r"\1",
    r"wasm\.fma\.": "wasm.relaxed.madd",
    r"wasm\.fms\.": "wasm.relaxed.nmadd",
    r"wasm\.laneselect\.": "wasm.relaxed.laneselect",
    r"wasm\.(dot\.i8x16\.i7x16\.(?:add\.)?signed)$": r"wasm.relaxed.\1",
    r"x86\.seh\.recoverfp$": "eh.recoverfp",
}

# Names whose calls become instructions, or calls that differ from case to case.
_EXPANDED = r"""
    stackprotectorcheck$ | convert\.(to|from)\.fp16 | dbg\.addr$
  | (experimental\.)?vector\.splice(?!\.left|\.right)
  | aarch64\.(neon\.(bfcvt | vcvt(fp2hf|hf2fp)$)
        | sve\.(fcvt(nt)?\.bf16f32$ | tuple\.(get|set|create[234])))
  | amdgcn\.(atomic\.(inc|dec|cond\.sub|csub)
        | (ds|global\.atomic|flat\.atomic)\.(fadd|fm(in|ax)(?!\.num)))
  | nvvm\.(abs\.(i|ll|bf16|bf16x2)$ | fabs\.(f|ftz\.f|d)$ | ex2\.approx\.(f|ftz\.f|d|f16x2)$
        | atomic\.load\.(add\.f32|add\.f64|inc\.32|dec\.32)\.p | bitcast\.(f2i|i2f|ll2d|d2ll)$
        | atomic\.[a-z]+\.gen\.[fi]\.(cta|sys)\.
        | rotate\.(b32|b64|right\.b64)$ | ldg\.global\.[ifp]\.
        | ptr\.(gen\.to\.(local|shared|global|constant|param)
            | (local|shared|global|constant|param)\.to\.gen)
        | (barrier0(\.popc|\.and|\.or)? | barrier(\.n|\.sync|\.sync\.cnt)? | bar\.sync
            | clz\.ll | popc\.ll | h2f | swap\.lo\.hi\.b64 | tanh\.approx\.f32)$)
"""
_EXPANDED_X86 = r"""x86\.(
    (addcarryx?|subborrow)\.u(32|64)$ | vcvtph2ps\.
  | sse\.((add|sub|mul|div|sqrt)\.ss$ | cvtsi(64)?2ss$ | sqrt\.p | storeu\.)
  | sse2\.((add|sub|mul|div|sqrt)\.sd$ | cvt(dq2p[ds]|ps2pd|si2sd|si642sd|ss2sd)$ | sqrt\.p
        | p(add|sub)u?s\. | pcmp(eq|gt)\. | pm(ax|in)(s\.w|u\.b)$ | pmulu\.dq$ | pshuf
        | ps[lr]l\.dq | storel\.dq$ | storeu\.)
  | ssse3\.pabs\.[bwd]\.128$ | sse42\.crc32\.64\.8$ | sse4a\.movnt\.
  | sse41\.(blendp | (movntdqa|pblendw|pmuldq)$ | pm(ax|in)(sb|sd|ud|uw)$ | pmov[sz]x)
  | xop\.(vpcmov(\.256)?$ | vpcom | vprot) | fma4\.vfmadd\.s | fma\.vf(n?madd|n?msub|msubadd)\.
  | avx\.(blend\.p | cvt(\.ps2\.pd|dq2\.p[ds])\.256$ | movnt\. | sqrt\.p | storeu\.
        | vbroadcast(\.s|f128) | v(extract|insert|perm2)f128\. | vpermil\.)
  | avx2\.((movntdqa|pblendw|pmulu?\.dq|v(extract|insert|perm2)i128)$ | [pv]broadcast
        | (pabs|p(add|sub)u?s|pblendd|pcmp(eq|gt))\. | pm(ax|in) | pmov[sz]x | ps[lr]l\.dq)
  | avx512\.((movntdqa|pmulu?\.dq\.512|cvtusi2sd|k(andn?|not|or|ortest[cz]|xn?or)\.w)$
        | broadcastm | cmp\.p | cvt[bwdq]2mask\. | cvtmask2 | kunpck | p(add|sub)s\. | pbroadcast
        | pro[lr] | ps[lr]l\.dq | ptestn?m | storent\. | vbroadcast\.s | vpsh[lr]d\.)
  | avx512\.mask3\.vf(madd|maddsub|msub|msubadd|nmsub)\.
  | avx512\.maskz?\.((pternlog|vfmadd(sub)?|vpdp(busd|wssd)s?|vpermt2var|vpsh[lr]dv)\. | vpmadd52)
  | avx512\.mask\.((add|sub|mul|div|max|min|sqrt|fpclass|vpermil)\.p | p?(andn?|x?or)\.
        | broadcast(\.s|[fi](32x[48]|64x[24])\.) | cmp\.[bwdq]
        | (compress|expand)\.([bwdqp]|store\.|load\.)
        | cvt(u?dq2p[ds]\. | u?qq2pd\. | u?qq2ps\.(256|512)$ | t?pd2dq\.256$ | pd2ps\.256$
            | (ps2pd|tps2dq)\.(128|256)$)
        | (conflict|dbpsadbw|loadu?|lzcnt|pabs|pack[su]s(dw|wb)|p(add|sub)(u?s)?|palignr
            | pcmp(eq|gt)|perm\.d[fi]|permvar|pmaddubs\.w|pmaddw\.d|pmulu?\.dq|pmul\.hr\.sw
            | pmulhu?\.w|pmull|pmultishift\.qb|pro[lr]v?|pshuf\.[bd]|pshuf[hl]\.w|storeu|ucmp
            | unpck[hl]|valign|vfnm(add|sub)|vpermi2var|vpermilvar|vpsh[lr]d|vpshufbitqmb)\.
        | insert | mov(ddup|e\.s|s[hl]dup) | pavg | pbroadcast | pm(ax|in) | pmov[sz]x
        | pmov\.(qd|wb)\.(256|512)$ | ps(ll|ra|rl)(\.[wdq]|[iv]) | punpck[hl] | shuf\.[fip]
        | store\.([bwdq]\.|p|ss$) | vcvtph2ps\.(128|256)$ | vextract)
)"""

# Intrinsics that kept their name, with the numbers of parameters that they once had.
_OLD_ARITIES = {
    r"ct[lt]z\.": (1,),
    r"coro\.end$": (2,),
    r"dbg\.value$": (4,),
    r"lifetime\.(start|end)": (2,),
    r"masked\.(load|store|gather|scatter)": (4,),
    r"mem(cpy|move|set)\.": (5,),
    r"objectsize\.": (2, 3),
    r"ptr\.annotation\.|var\.annotation$": (4,),
    r"amdgcn\.wmma\.i32\.16x16x64\.iu8": (7,),
    r"amdgcn\.wmma\.\w+\.16x16x(4\.f32|32\.b?f16)": (8,),
    r"amdgcn\.swmmac\.i32\.16x16x128\.iu8": (8,),
    r"x86\.rdtscp$": (1,),
    r"x86\.xop\.vfrcz\.s[sd]$": (2,),
}

# Of those, the ones that lost an alignment parameter, and its position.
_DROPPED_ALIGNMENTS = {
    **dict.fromkeys(("llvm.memcpy", "llvm.memmove", "llvm.memset"), 3),
    **dict.fromkeys(("llvm.masked.load", "llvm.masked.gather"), 1),
    **dict.fromkeys(("llvm.masked.store", "llvm.masked.scatter"), 2),
}

# And the ones that gained parameters of fixed types.
_EXTENDED = r"llvm\.(ct[lt]z | coro\.end | objectsize | amdgcn\.s?wmma)"

# Intrinsics that kept their name and are still read with the types that an earlier release had.
_RETYPED = r"""
    arm\.mve\.vctp64$
  | nvvm\.(fma\.rn|fmax|fmin|neg|abs)\..*bf16 | nvvm\.mapa\.shared\.cluster
  | nvvm\.cp\.async\.bulk\.(global\.to\.shared\.cluster|shared\.cta\.to\.cluster|tensor\.g2s\.)
  | riscv\.(aes32[de]sm?i|sm4ks|sm4ed|sha256s|sm3p)
  | x86\.(avx(2|10|512)\.vpdp[bw] | avx512bf16\. | avx512\.mask\.cmp\.p[sd]\.)
"""

# Likewise for types older than any supported release, recognised by one parameter's type.
_ANCIENT_TYPES = {
    r"x86\.sse41\.ptest(c|z|nzc)$": (0, "<4 x float>"),
    r"x86\.(sse41\.(insertps|dpp[sd]|mpsadbw)|avx\.dp\.ps\.256|avx2\.mpsadbw)$": (-1, "i32"),
    r"x86\.xop\.vpermil2": (2, r"<\d x (float|double)>"),
    r"x86\.avx512\.mask\.cmp\.p[sd]\.": (3, r"i\d+"),
}


@lru_cache(maxsize=4096)
def find_upgrade(name: str, signature: FunctionType, release: int) -> Upgrade | None:
    """What LLVM makes of a function, named without `@`, that is no intrinsic as it stands."""
    if not name.startswith(PREFIX):
        return None
    current = lookup(name, release)
    if current is not None and isinstance(current.match(signature), Match):
        return None
    short = name.removeprefix(PREFIX)
    successor = _successor(short, release)
    if successor is not None:
        return Upgrade(successor, mangled_name(successor, signature, release))
    if _is_expanded(short) and (current is None or current.name != name):
        return Upgrade(None)
    if current is None:
        return None
    arity = len(signature.parameters)
    if arity != len(current.parameters) and _has_old_arity(short, arity):
        dropped = _DROPPED_ALIGNMENTS.get(current.name)
        return Upgrade(current.name, dropped=dropped, extended=_extended(current, signature))
    if _has_old_types(name, signature, release):
        return Upgrade(current.name)
    return None


def _extended(current: Intrinsic, old: FunctionType) -> FunctionType | None:
    added = tuple(pattern.resolve(()) for pattern in current.parameters[len(old.parameters) :])
    if not _compiled(_EXTENDED).match(current.name) or not added:
        return None
    # `llvm.coro.end` has lost its result too.
    result = old.result if current.results else VOID
    return FunctionType(result, (*old.parameters, *filter(None, added)), old.variadic)


def is_old_name(name: str, release: int) -> bool:
    """Whether LLVM knows this name, given without `@`, as one to upgrade."""
    short = name.removeprefix(PREFIX)
    return short != name and (_successor(short, release) is not None or _is_expanded(short))


def _successor(short: str, release: int) -> str | None:
    for pattern, template in _SUCCESSORS.items():
        if found := _compiled(pattern).match(short):
            successor = PREFIX + found.expand(template)
            current = lookup(successor, release)
            return successor if current and current.name == successor else None
    return None


def _is_expanded(short: str) -> bool:
    return bool(_compiled(_EXPANDED_X86 if short.startswith("x86.") else _EXPANDED).match(short))


def _has_old_arity(short: str, arity: int) -> bool:
    return any(
        arity in arities and _compiled(pattern).match(short)
        for pattern, arities in _OLD_ARITIES.items()
    )


def _has_old_types(name: str, signature: FunctionType, release: int) -> bool:
    short = name.removeprefix(PREFIX)
    for pattern, (position, old_type) in _ANCIENT_TYPES.items():
        parameter = signature.parameters[position:][:1]
        if parameter and re.match(pattern, short) and re.fullmatch(old_type, str(parameter[0])):
            return True
    if not _compiled(_RETYPED).match(short):
        return False
    earlier = (lookup(name, older) for older in range(OLDEST, release))
    return any(old and isinstance(old.match(signature), Match) for old in earlier)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)
