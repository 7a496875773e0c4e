"""What LLVM knows of `target("…")` types. It allows a name that it does not know very little."""

from typing import NamedTuple

from ll_lsp.llvm.types import TargetType


class Traits(NamedTuple):
    sized: bool = True
    has_zero: bool = False
    can_be_global: bool = False
    can_be_local: bool = False
    scalable: bool = False
    token_like: bool = False
    vector_element: bool = False


UNKNOWN = Traits(sized=False)
_HANDLE = Traits(can_be_global=True, can_be_local=True)
_REGISTERS = Traits(has_zero=True, can_be_local=True, scalable=True)

_BY_NAME = {
    "spirv.Image": _HANDLE,
    "spirv.SignedImage": _HANDLE,
    "spirv.Type": _HANDLE,
    "spirv.IntegralConstant": UNKNOWN,
    "spirv.Literal": UNKNOWN,
    "spirv.Padding": Traits(can_be_global=True),
    "dx.Padding": Traits(can_be_global=True),
    "aarch64.svcount": _REGISTERS,
    "riscv.vector.tuple": _REGISTERS,
    "amdgcn.named.barrier": Traits(can_be_global=True),
    "amdgpu.stridemark": Traits(token_like=True),
    **dict.fromkeys(("wasm.externref", "wasm.funcref"), _HANDLE._replace(has_zero=True)),
    "llvm.test.vectorelement": Traits(can_be_local=True, vector_element=True),
}
_BY_TARGET = {"spirv": _HANDLE._replace(has_zero=True), "dx": _HANDLE._replace(token_like=True)}

PARAMETER_COUNTS = {
    "aarch64.svcount": (0, 0),
    "riscv.vector.tuple": (1, 1),
    "amdgcn.named.barrier": (0, 1),
}
"""How many types and how many integers, for the names where that is fixed."""


def traits(type_: TargetType) -> Traits:
    target, dot, _ = type_.name.partition(".")
    return _BY_NAME.get(type_.name) or (_BY_TARGET.get(target, UNKNOWN) if dot else UNKNOWN)
