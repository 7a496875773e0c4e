"""On a GPU the stack has its own address space, and each alloca is used through a cast."""

import pytest

from tests.compilers import clang
from tests.fixture import codes

FAULTS = [
    "uninitialised-read",
    "uninitialised-read",
    "uninitialised-read",
    "invalid-access",
    "undefined-operation",
    "invalid-access",
    "invalid-access",
    "dangling-stack-address",
    "broken-promise",
]


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("debug", ["-g0", "-g"])
@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "amdgcn-amd-amdhsa"])
def test_each_target_has_the_same_faults(triple, debug, release):
    text = clang("faults.c", debug, f"--target={triple}", "-nogpulib", release=release)
    assert codes(text) == FAULTS


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("", ["undefined-operation"]),
        ("store i32 1, ptr %flat", []),
        ("store i32 1, ptr addrspace(5) %x", []),
        ("call void @fill(ptr %flat)", []),
        ("call void @fill_private(ptr addrspace(5) %x)", []),
        ("%again = addrspacecast ptr addrspace(5) %x to ptr\ncall void @fill(ptr %again)", []),
        (
            "%back = addrspacecast ptr %flat to ptr addrspace(5)\n"
            "call void @fill_private(ptr addrspace(5) %back)",
            [],
        ),
    ],
)
def test_a_write_through_any_name_of_a_slot_counts(between, expected):
    text = f"""
        target datalayout = "A5"
        declare void @fill(ptr)
        declare void @fill_private(ptr addrspace(5))
        define i32 @f() {{
          %x = alloca i32, addrspace(5)
          %flat = addrspacecast ptr addrspace(5) %x to ptr
          store i32 0, ptr %flat
          {between}
          %v = load i32, ptr %flat
          %q = udiv i32 1, %v
          ret i32 %q
        }}
    """
    assert codes(text) == expected


@pytest.mark.parametrize(
    ("pointer", "expected"),
    [
        ("null", ["undefined-operation"]),
        ("addrspacecast (ptr null to ptr addrspace(5))", []),
    ],
)
def test_null_need_not_stay_null_in_another_space(pointer, expected):
    text = f"""
        define i32 @f() {{
          %c = icmp ne ptr addrspace(5) {pointer}, null
          %n = zext i1 %c to i32
          %q = udiv i32 1, %n
          ret i32 %q
        }}
    """
    assert codes(text) == expected
