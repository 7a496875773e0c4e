"""IR that LLVM accepts but which is undefined, and the correct IR that resembles it."""

import re
import subprocess

import pytest

from ll_lsp.checking.registry import all_rules
from ll_lsp.model.document import Document
from ll_lsp.passlog.certainty import UNDEFINED_BEHAVIOUR, is_unconditional
from ll_lsp.workspace import checker
from tests.compilers import clang, rustc
from tests.fixture import check_diagnostics, check_fix, codes, findings
from tests.llvm_tools import llvm_as, tool

PRELUDE = """
@limit = constant i32 8
@word = global i32 0, align 4
@outside = external global i32
@weak = weak global i32 0
@"%d %s" = constant [6 x i8] c"%d %s\\00"
@"%*.*f %lld %%" = constant [14 x i8] c"%*.*f %lld %%\\00"
@"%1$d" = constant [5 x i8] c"%1$d\\00"
declare i32 @printf(ptr, ...)
declare void @use(ptr)
declare void @strict(ptr nonnull, i32 noundef)
declare void @make(ptr sret(i64))
declare void @both(ptr noalias, ptr)
declare void @copy(ptr byval(i32))
declare void @abort() noreturn
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @code() { ret void }
"""
OUR_WARNINGS = UNDEFINED_BEHAVIOUR | {"misplaced-alloca", "internal-error"}
COMPILED = '!llvm.ident = !{!0}\n!0 = !{!"clang version 22"}\n'


def module(body, attributes=""):
    """Each body's last line is the one in question."""
    lines = "\n".join(["%a = alloca i32, align 4", *body.split("; "), "ret void"])
    return f"{PRELUDE}define void @f(ptr %p, i32 %n, i1 %c) {attributes} {{\n{lines}\n}}\n"


def reported(text):
    assert llvm_as(text).accepted
    quiet = ("unused-value", "unreachable-block")
    found = findings(text, 22, hints=True)
    return [f"{d.severity} {d.code}" for d in found if d.code not in quiet]


INVALID = [
    "store i32 0, ptr null",
    "%v = load i32, ptr undef",
    "%q = getelementptr i8, ptr null, i64 8; %v = atomicrmw add ptr %q, i32 1 monotonic",
    "%s = alloca ptr; store ptr null, ptr %s; %q = load ptr, ptr %s; store i32 0, ptr %q",
    "store i32 9, ptr @limit",
    "store i32 9, ptr @code",
    "store i64 0, ptr %a, align 4",
    "%q = getelementptr i32, ptr %a, i64 -1; store i32 0, ptr %q",
    "store i8 0, ptr getelementptr (i8, ptr @word, i64 4)",
    "store i32 0, ptr %a, align 8",
    "%q = getelementptr i8, ptr %a, i64 1; store i16 0, ptr %q, align 2",
    "call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 5, i1 false)",
    "call void @llvm.memcpy.p0.p0.i64(ptr @limit, ptr %p, i64 4, i1 false)",
    "call void @make(ptr sret(i64) %a)",
    "call void null()",
    "br label %b; b: %v = load i8, ptr blockaddress(@f, %b)",
    "br label %b; b: call void blockaddress(@f, %b)()",
    "indirectbr ptr @word, [label %b]; b:",
    "indirectbr ptr %p, []; b:",
    "%q = getelementptr i8, ptr %p, i64 2; call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)",
]
UNDEFINED = [
    "%v = udiv i32 %n, 0",
    "%v = srem i32 %n, undef",
    "%z = and i32 %n, 0; %v = sdiv i32 %n, %z",
    "%v = udiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 0>",
    "%v = sdiv i8 -128, -1",
    "%v = shl i32 %n, 32",
    "store i32 40, ptr %a; %k = load i32, ptr %a; %v = ashr i32 %n, %k",
    "%v = extractelement <2 x i8> zeroinitializer, i32 2",
    "%v = insertelement <2 x i8> zeroinitializer, i8 0, i32 -1",
    "br i1 poison, label %b, label %b; b:",
]
WARNINGS = [
    *((body, "invalid-access") for body in INVALID),
    *((body, "undefined-operation") for body in UNDEFINED),
    ("store i1 true, ptr poison", "optimised-away"),
    ("%q = getelementptr i8, ptr %a, i64 1; tail call void @use(ptr %q)", "dangling-stack-address"),
    ("call void @strict(ptr null, i32 0)", "broken-promise"),
    ("call void @strict(ptr %p, i32 poison)", "broken-promise"),
    ("call void @use(ptr noundef undef)", "broken-promise"),
    ('call i32 (ptr, ...) @printf(ptr @"%d %s", i32 1)', "format-mismatch"),
    ('call i32 (ptr, ...) @printf(ptr @"%d %s", i8 1, ptr %p)', "format-mismatch"),
    ('call i32 (ptr, ...) @printf(ptr @"%d %s", i32 1, i32 2)', "format-mismatch"),
]
HINTS = [
    ("store i32 0, ptr inttoptr (i64 1 to ptr)", "invalid-access"),
    ("store i32 0, ptr inttoptr (i64 -1 to ptr)", "invalid-access"),
    ("%many = alloca i8, i32 %n, align 8; store i8 0, ptr %many, align 16", "invalid-access"),
    ("%v = load i32, ptr @code", "invalid-access"),
    ("store volatile i32 0, ptr null", "invalid-access"),
    ("call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 false)", "invalid-access"),
    ("%k = zext i32 %n to i64; call void @llvm.memset.p0.i64(ptr null, i8 0, i64 %k, i1 false)", "invalid-access"),
    ("call void @abort(); store i32 0, ptr null", "invalid-access"),
    ("%t = icmp eq i32 8, 0; br i1 %t, label %b, label %e; b: %v = udiv i32 %n, 0; br label %e; e:", "undefined-operation"),
    ("%v = xor i32 undef, undef", "undefined-operation"),
    ("%v = sub i32 undef, undef", "undefined-operation"),
    ("call void @both(ptr %p, ptr %p)", "broken-promise"),
    ("br label %b; b: %late = alloca i32", "misplaced-alloca"),
    ("%v = add i32 %n, 1; unreachable; b:", "optimised-away"),
    ('call i32 (ptr, ...) @printf(ptr @"%d %s", i32 1, ptr %p, i32 3)', "format-mismatch"),
]  # fmt: skip
CORRECT = [
    "store i64 0, ptr @outside",
    "store i64 0, ptr @weak, align 4",
    "store i32 0, ptr addrspace(1) null",
    "store i32 0, ptr inttoptr (i64 4096 to ptr)",
    "%v = load i32, ptr @limit",
    "%many = alloca i32, i32 %n; store i64 0, ptr %many, align 4",
    "%s = alloca ptr; store ptr null, ptr %s; call void @use(ptr %s); %q = load ptr, ptr %s; store i32 0, ptr %q",
    "store ptr null, ptr %p; store ptr %a, ptr @outside; %q = load ptr, ptr %p; store i32 0, ptr %q",
    "%q = select i1 %c, ptr null, ptr %p; store i32 0, ptr %q",
    "call void @llvm.memset.p0.i64(ptr null, i8 0, i64 0, i1 false)",
    "%v = shl i32 %n, 31",
    "tail call void @copy(ptr byval(i32) %a)",
    'call i32 (ptr, ...) @printf(ptr @"%*.*f %lld %%", i32 1, i32 2, double 0.0, i64 1)',
    'call i32 (ptr, ...) @printf(ptr @"%1$d", i32 1)',
]


@pytest.mark.parametrize(("body", "code"), WARNINGS)
def test_warns(body, code):
    assert reported(module(body)) == [f"warning {code}"]


@pytest.mark.parametrize(("body", "code"), HINTS)
def test_hints(body, code):
    assert reported(module(body)) == [f"hint {code}"]


@pytest.mark.parametrize("body", CORRECT)
def test_is_silent(body):
    assert reported(module(body)) == []


def test_null_may_be_valid():
    assert reported(module("store i32 0, ptr null", "null_pointer_is_valid")) == []


def test_optnone_is_checked():
    text = module("store i32 0, ptr null", "noinline optnone")
    assert reported(text) == ["warning invalid-access"]


def test_reports_whatever_lint_does():
    bodies = [body for body, _ in WARNINGS + HINTS] + CORRECT
    heard = set()
    for body in bodies:
        command = [tool("opt"), "-passes=lint", "-disable-output"]
        said = subprocess.run(command, input=module(body), capture_output=True, text=True).stderr
        complaints = re.findall(r"^(?:Undefined|Unusual|Pessimization).*", said, re.MULTILINE)
        heard.update(complaints)
        if complaints and body != "store i32 0, ptr addrspace(1) null":  # That is an address.
            assert reported(module(body)), (body, complaints)
    assert len(heard) >= 20


def test_amdgpu_constant_memory():
    check_diagnostics("""
        target triple = "amdgcn-amd-amdhsa"
        define void @f(ptr addrspace(4) %p) {
          store i32 0, ptr addrspace(4) %p
          ;                             ^^ warning[invalid-access]
          ret void
        }
    """)


def test_matters_of_taste():
    assert codes("define void @0() { ret void }", hints=True) == ["unnamed-function"]
    assert codes("define void @f() { unreachable }", hints=True) == ["optimised-away"]


def test_va_start_needs_a_variadic_function():
    text = "declare void @llvm.va_start(i8*)\ndefine void @f(i8* %p) {\ncall void @llvm.va_start(i8* %p)\nret void }"
    assert codes(text, 14) == ["undefined-operation"]


CONDITIONAL = "br i1 %c, label %b, label %e; b: store i64 0, ptr %a, align 4; br label %e; e:"


def test_a_compilers_conditional_path_gets_a_hint():
    assert reported(module(CONDITIONAL)) == ["warning invalid-access"]
    assert reported(module(CONDITIONAL) + COMPILED) == ["hint invalid-access"]
    assert reported(module("store i32 0, ptr null") + COMPILED) == ["warning invalid-access"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (CONDITIONAL, False),
        ("br i1 %c, label %b, label %e; b: br label %e; e: store i32 0, ptr null", True),
        ("br label %b; b: call fastcc void @use(ptr %p); br i1 %c, label %b, label %e; e:", True),
        ("br i1 %c, label %b, label %e; b: call void @abort(); unreachable; e: store i32 0, ptr null", False),
    ],
)  # fmt: skip
def test_unconditional_findings(body, expected):
    document = Document(module(body))
    (found,) = [d for d in checker.check(document) if d.severity == "warning"]
    assert is_unconditional(found) == expected


def test_the_undefined_behaviour_codes_exist():
    assert all_rules().keys() >= UNDEFINED_BEHAVIOUR


def test_returned_alloca_by_way_of_a_slot():
    check_diagnostics("""
        define ptr @f(i1 %c, ptr %p) {
          %retval = alloca ptr
          %x = alloca i32
          br i1 %c, label %own, label %other
        own:
          store ptr %x, ptr %retval
          br label %return
        other:
          store ptr %p, ptr %retval
          br label %return
        return:
          %r = load ptr, ptr %retval
          ret ptr %r
          ;       ^^ warning[dangling-stack-address]
        }
        define ptr @replaced(ptr %p) {
          %slot = alloca ptr
          %x = alloca i32
          store ptr %x, ptr %slot
          store ptr %p, ptr %slot
          %r = load ptr, ptr %slot
          ret ptr %r
        }
    """)


def test_a_broken_line_may_hide_a_store():
    text = module("%s = alloca ptr; store ptr null, ptr %s; store ptr %p ptr %s; %q = load ptr, ptr %s; store i32 0, ptr %q")  # fmt: skip
    assert codes(text) == ["syntax"]


def test_alloca_leaves_a_numbered_loop():
    check_fix(
        """
        declare i1 @fill(ptr)
        define void @f() {
          br label %1
        1:
          %2 = <|>alloca i32
          %3 = call i1 @fill(ptr %2)
          br i1 %3, label %1, label %4
        4:
          ret void
        }
        """,
        """
        declare i1 @fill(ptr)
        define void @f() {
          %slot2 = alloca i32
          br label %1
        1:
          %2 = call i1 @fill(ptr %slot2)
          br i1 %2, label %1, label %3
        3:
          ret void
        }
        """,
    )


def test_a_loop_that_restores_the_stack_does_not_grow():
    body = "br label %b; b: %s = call ptr @llvm.stacksave(); %x = alloca i32; call void @llvm.stackrestore(ptr %s); br i1 %c, label %b, label %e; e:"
    assert reported(module(body)) == ["hint misplaced-alloca"]


def test_float_is_widened_for_printf():
    rule = all_rules()["format-mismatch"]
    check_fix(rule.bad.replace("float %x)\n", "float <|>%x)\n"), rule.good)


def test_tail_is_removed():
    rule = all_rules()["dangling-stack-address"]
    check_fix(rule.bad.replace("tail", "<|>tail"), rule.good)


def test_alignment_is_lowered():
    before, after = "store i32 0, ptr <|>%a, align 16", "store i32 0, ptr %a, align 4"
    check_fix(module(before), module(after), "Change to")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("release", [14, 19, 22])
@pytest.mark.parametrize("program", ["tokens.c", "shapes.cpp"])
def test_clang_output_has_no_warning(program, release, level):
    assert OUR_WARNINGS.isdisjoint(codes(clang(program, level, release=release)))


@pytest.mark.parametrize("level", ["0", "2"])
def test_rustc_output_has_no_warning(level):
    assert OUR_WARNINGS.isdisjoint(codes(rustc("words.rs", f"-Copt-level={level}")))


@pytest.mark.parametrize(
    "target",
    [
        *("s390x-linux-gnu", "sparc-linux-gnu", "x86_64-w64-mingw32", "x86_64-pc-cygwin"),
        *("x86_64-uefi", "x86_64-linux-gnux32", "riscv32", "powerpc64-ibm-aix"),
    ],
)
def test_formats_fit_on_each_target(target):
    text = clang("formats.c", f"--target={target}")
    as_typed = re.sub('target triple = ".*"', f'target triple = "{target}"', text)
    assert codes(text) == codes(as_typed) == []


def test_an_empty_variable_may_mark_where_memory_starts():
    text = "@start = internal global [0 x i32] undef\n" + module("store i32 0, ptr @start")
    assert reported(text) == ["hint invalid-access"]
