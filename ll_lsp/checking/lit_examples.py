"""The test that the pages of the `filecheck-` rules show."""


def example_test(*checks: str, flags: str = "") -> str:
    lines = "".join(f"; {check}\n" for check in checks)
    return (
        f"; RUN: opt -S -passes=instcombine %s | FileCheck %s{flags and ' '}{flags}\n"
        f"define i32 @twice(i32 %x) {{\n{lines}  %y = mul i32 %x, 2\n  ret i32 %y\n}}"
    )
