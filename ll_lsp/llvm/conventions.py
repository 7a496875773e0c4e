"""Calling conventions: their keywords, their numbers and the releases that read them."""

from typing import NamedTuple

from ll_lsp.llvm.releases import ALL, Releases, since, until


class ConventionInfo(NamedTuple):
    number: int
    releases: Releases = ALL


C = 0
"""The convention of a function or call that names none."""


CONVENTIONS = {
    "ccc": ConventionInfo(C),
    "fastcc": ConventionInfo(8),
    "coldcc": ConventionInfo(9),
    "ghccc": ConventionInfo(10),
    "webkit_jscc": ConventionInfo(12, until(17)),
    "anyregcc": ConventionInfo(13),
    "preserve_mostcc": ConventionInfo(14),
    "preserve_allcc": ConventionInfo(15),
    "swiftcc": ConventionInfo(16),
    "cxx_fast_tlscc": ConventionInfo(17),
    "tailcc": ConventionInfo(18, since(10)),
    "cfguard_checkcc": ConventionInfo(19, since(10)),
    "swifttailcc": ConventionInfo(20, since(13)),
    "preserve_nonecc": ConventionInfo(21, since(19)),
    "x86_stdcallcc": ConventionInfo(64),
    "x86_fastcallcc": ConventionInfo(65),
    "arm_apcscc": ConventionInfo(66),
    "arm_aapcscc": ConventionInfo(67),
    "arm_aapcs_vfpcc": ConventionInfo(68),
    "msp430_intrcc": ConventionInfo(69),
    "x86_thiscallcc": ConventionInfo(70),
    "ptx_kernel": ConventionInfo(71),
    "ptx_device": ConventionInfo(72),
    "spir_func": ConventionInfo(75),
    "spir_kernel": ConventionInfo(76),
    "intel_ocl_bicc": ConventionInfo(77),
    "x86_64_sysvcc": ConventionInfo(78),
    "win64cc": ConventionInfo(79),
    "x86_vectorcallcc": ConventionInfo(80),
    "hhvmcc": ConventionInfo(81),
    "hhvm_ccc": ConventionInfo(82),
    "x86_intrcc": ConventionInfo(83),
    "avr_intrcc": ConventionInfo(84),
    "avr_signalcc": ConventionInfo(85),
    "amdgpu_vs": ConventionInfo(87),
    "amdgpu_gs": ConventionInfo(88),
    "amdgpu_ps": ConventionInfo(89),
    "amdgpu_cs": ConventionInfo(90),
    "amdgpu_kernel": ConventionInfo(91),
    "x86_regcallcc": ConventionInfo(92),
    "amdgpu_hs": ConventionInfo(93),
    "amdgpu_ls": ConventionInfo(95),
    "amdgpu_es": ConventionInfo(96),
    "aarch64_vector_pcs": ConventionInfo(97, since(8)),
    "aarch64_sve_vector_pcs": ConventionInfo(98, since(10)),
    "amdgpu_gfx": ConventionInfo(100, since(12)),
    "aarch64_sme_preservemost_from_x0": ConventionInfo(102, since(16)),
    "aarch64_sme_preservemost_from_x2": ConventionInfo(103, since(16)),
    "amdgpu_cs_chain": ConventionInfo(104, since(17)),
    "amdgpu_cs_chain_preserve": ConventionInfo(105, since(17)),
    "m68k_rtdcc": ConventionInfo(106, since(18)),
    "graalcc": ConventionInfo(107, since(18)),
    "riscv_vector_cc": ConventionInfo(110, since(19)),
    "aarch64_sme_preservemost_from_x1": ConventionInfo(111, since(19)),
    "riscv_vls_cc": ConventionInfo(114, since(21)),
    "amdgpu_gfx_whole_wave": ConventionInfo(124, since(22)),
    "cheriot_compartmentcallcc": ConventionInfo(125, since(22)),
    "cheriot_compartmentcalleecc": ConventionInfo(126, since(22)),
    "cheriot_librarycallcc": ConventionInfo(127, since(22)),
}

ENTRY_POINTS = {
    CONVENTIONS[name].number
    for name in (
        *("amdgpu_kernel", "spir_kernel", "ptx_kernel", "amdgpu_gfx_whole_wave", "x86_intrcc"),
        *("amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps"),
        *("amdgpu_cs", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"),
    )
}
"""Conventions that the hardware or a runtime calls by, so that no fix should write a call so."""

RISCV_VLS_NUMBERS = {32 << step: 112 + step for step in range(12)}
"""The number of `riscv_vls_cc(N)` for each vector length N."""

_ARM = {CONVENTIONS[name].number for name in ("arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc")}
_SPELLINGS = {info.number: keyword for keyword, info in CONVENTIONS.items()} | {
    number: f"riscv_vls_cc({length})" for length, number in RISCV_VLS_NUMBERS.items()
}


def spelling(number: int) -> str:
    return _SPELLINGS.get(number, f"cc {number}")


def may_be_alike(one: int, other: int) -> bool:
    """On ARM the C convention is one of the others; which one, the target decides."""
    return C in (one, other) and not _ARM.isdisjoint((one, other))
