"""A statement that does not parse gets its cause, and the fix that its writer meant."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ll_lsp.checking.fixing import fix_all
from ll_lsp.workspace import checker
from tests.cli.command import ll_lsp
from tests.compilers import clang
from tests.fixture import findings
from tests.llvm_tools import llvm_as, tool
from tests.rules.slips.mending import first_fix, mended

HERE = Path(__file__).parent
FUNCTION = """\
%pair = type { i64, ptr }
@g = global i16 0
declare i8 @h(i32, i64)
declare i32 @printf(ptr, ...)
define i64 @f(i32 %x, i64 %y, ptr %p, double %d, i1 %c, %pair %two) {
entry:
  %slot = alloca float
  br label %here
here:
  LINE
  br label %a
a:
  br label %b
b:
  ret i64 %y
}
"""


def in_function(line):
    is_terminator = re.match(r"ret|br|switch|goto", line)
    return FUNCTION.replace("LINE\n  br label %a" if is_terminator else "LINE", line)


def test_each_line_of_a_beginners_file():
    found = findings((HERE / "beginner-slips.ll").read_text())
    assert [(d.span.text, d.message, d.fixes()[0].title) for d in found] == [
        (r'c"%d\n"', r"IR has no `\n`: write `\0A`", r"Write `\n` as `\0A`"),
        ("%x", "`%x` needs its type in front of it", "Insert `i32`"),
        ("%x", "`%x` needs its type in front of it", "Insert `i32`"),
        ("ad", "expected an instruction, found `ad`", "Change to `add`"),
        (
            "@printf",
            "`@printf` is neither defined nor declared in this module",
            "Declare `@printf` as in C: `i32 (ptr, ...)`, and write that type at its calls",
        ),
        ("none", "`captures(` is never closed: `)` is missing after this", "Add the missing `)`"),
    ]


def test_the_fixed_file_does_what_was_meant(tmp_path):
    path = Path(shutil.copy(HERE / "beginner-slips.ll", tmp_path))
    assert ll_lsp("check", "--fix", "--unsafe-fixes", path).status == 0
    assert path.read_text() == (HERE / "beginner-slips.mended.ll").read_text()
    main = "define i32 @main() { %p = alloca i32 call i32 @slips(i32 42, ptr %p) ret i32 0 }"
    run = subprocess.run(
        [tool("lli")], input=path.read_text() + main, capture_output=True, text=True
    )
    assert run.stdout == "42\n"


def cases(table):
    return [[part.strip() for part in line.split("=>")] for line in table.strip().split("\n")]


@pytest.mark.parametrize(
    ("written", "meant", "cause"),
    cases(r"""
    %r = add nsw 1, %y => %r = add nsw i64 1, %y => `1` needs its type
    %r = fadd 1.0, 2.0 => %r = fadd double 1.0, 2.0 => `1.0` needs its type
    %r = icmp slt %x, 3 => %r = icmp slt i32 %x, 3 => `%x` needs its type
    %r = sext %x to i64 => %r = sext i32 %x to i64 => `%x` needs its type
    %r = select %c, 1, %y => %r = select i1 %c, i64 1, i64 %y => `%c` needs its type
    %r = extractvalue %two, 0 => %r = extractvalue %pair %two, 0 => `%two` needs its type
    %r = insertvalue %pair %two, 1, 0 => %r = insertvalue %pair %two, i64 1, 0 => needs its type
    %r = atomicrmw add @g, 1 seq_cst => %r = atomicrmw add ptr @g, i16 1 seq_cst => needs its type
    store 1, @g => store i16 1, ptr @g => `1` needs its type
    store 1.5, ptr %slot, align 4 => store float 1.5, ptr %slot, align 4 => needs its type
    %r = load ptr @g => %r = load i16, ptr @g => the type that it reads
    %r = load %slot => %r = load float, ptr %slot => `%slot` needs its type
    %r = load i32 %p => %r = load i32, ptr %p => expected `,`
    %r = getelementptr ptr @g, 1 => %r = getelementptr i16, ptr @g, i32 1 => that it indexes
    %r = call @h(noundef %x, 2) => %r = call i8 @h(i32 noundef %x, i64 2) => that `@h` returns
    call @printf(%p, %d) => call i32 (ptr, ...) @printf(ptr %p, double %d) => `@printf` returns
    call %p(%x) => call void %p(i32 %x) => that `%p` returns
    %r = phi [ %y, %entry ] => %r = phi i64 [ %y, %entry ] => before its entries
    ret 0 => ret i64 0 => `0` needs its type
    ret %y => ret i64 %y => `%y` needs its type
    br %a => br label %a => needs `label`
    br %c, %a, %b => br i1 %c, label %a, label %b => `%c` needs its type
    switch %y, %a [ 1, %b ] => switch i64 %y, label %a [ i64 1, label %b ] => needs its type
    %r = add i32 %x, i32 1 => %r = add i32 %x, 1 => only once
    %r = phi i32 [ i32 0, label %entry ] => %r = phi i32 [ 0, %entry ] => only once
    %r = ad i32 %x, 1 => %r = add i32 %x, 1 => found `ad`
    %r = ad double %d, %d => %r = fadd double %d, %d => found `ad`
    %r = adn i32 %x, 1 => %r = and i32 %x, 1 => found `adn`
    %r = adn nsw i32 %x, 1 => %r = add nsw i32 %x, 1 => found `adn`
    %r = ext float 1.0 to double => %r = fpext float 1.0 to double => found `ext`
    %r = laod in32, ptr %p => %r = load i32, ptr %p => found `laod`
    br lable %a => br label %a => found `lable`
    %r = div i32 %x, 2 => %r = sdiv i32 %x, 2 => no `div`
    %r = mod double %d, %d => %r = frem double %d, %d => no `mod`
    %r = cmp lt double %d, %d => %r = fcmp olt double %d, %d => no `cmp`
    %r = icmp <= i32 %x, 1 => %r = icmp sle i32 %x, 1 => no `<=`
    %r = ADD int %x, 1 => %r = add i32 %x, 1 => lower case
    store ptr NULL, ptr %p => store ptr null, ptr %p => lower case
    return 0 => ret i64 0 => no `return`
    goto a => br label %a => no `goto`
    r = add i32 x, 1 => %r = add i32 %x, 1 => starts with `%`
    %r = call i8 h(i32 1, i64 2) => %r = call i8 @h(i32 1, i64 2) => starts with `@`
    %r = add i32 @x, 1 => %r = add i32 %x, 1 => neither defined
    %r add i32 %x, 1 => %r = add i32 %x, 1 => `=` is missing
    %r = add i32 %x 1, => %r = add i32 %x, 1 => expected `,`
    %r = phi i32 [ 0 %entry ] => %r = phi i32 [ 0, %entry ] => expected `,`
    %r = sext i32 %x, i64 => %r = sext i32 %x to i64 => expected `to`
    %r = call i8 @h(i32 1, i64 2)) => %r = call i8 @h(i32 1, i64 2) => found `)`
    %r = call i8 @h(i32 1, i64 2 cold => %r = call i8 @h(i32 1, i64 2) cold => `@h(` is never
    %r = alloca [4 x i32, align 4 => %r = alloca [4 x i32], align 4 => `]` is missing
    %r = load { i8, i8, ptr %p => %r = load { i8, i8 }, ptr %p => `}` is missing
    %r = load <2 x i8, ptr %p => %r = load <2 x i8>, ptr %p => `>` is missing
    %r = call i8 @h(int %x, long 2) => %r = call i8 @h(i32 %x, i64 2) => no `int`
    store ptr %p, i32 1, align 4 => store i32 1, ptr %p, align 4 => the value comes first
    br i32 %c, label %a, label %b => br i1 %c, label %a, label %b => must be `i1`
    %r = add %x %x => %r = add i32 %x, %x => `%x` needs its type
    %r = 5 => %r = add i32 5, 0 => no assignment
    %r = %x + 1 => %r = add i32 %x, 1 => no `+`
    %r = %d < 1.0 => %r = fcmp olt double %d, 1.0 => no `<`
    %r = not %c => %r = xor i1 %c, true => no `not`
    %r = neg i32 %x => %r = sub i32 0, %x => no `neg`
    %r = @h(%x, %y) => %r = call i8 @h(i32 %x, i64 %y) => starts with `call`
    %r = add i8 'a', '\n' => %r = add i8 97, 10 => no character literals
    %r = fadd float 1.0f, 2.0 => %r = fadd float 1.0, 2.0 => no suffix
    %r = alloca i32[4] => %r = alloca [4 x i32] => an array's type
    %r = add i32 %x, 1 // one more => %r = add i32 %x, 1 ; one more => starts with `;`
    """),
)
def test_in_a_body(written, meant, cause):
    fault, fixed = first_fix(in_function(written))
    assert cause in fault.message
    assert fixed == in_function(meant)
    assert llvm_as(fixed).accepted


@pytest.mark.parametrize(
    ("written", "meant"),
    cases(r"""
    @a = global [2 x i8] [1, 2] => @a = global [2 x i8] [i8 1, i8 2]
    @a = global { i8, ptr } { 1, null } => @a = global { i8, ptr } { i8 1, ptr null }
    @a = constant c"hi\00" => @a = constant [3 x i8] c"hi\00"
    @a = constant [3 x i8] "hi\00" => @a = constant [3 x i8] c"hi\00"
    @a = constant [3 x i8] c"hi\00, align 1 => @a = constant [3 x i8] c"hi\00", align 1
    @a = i32 5 => @a = global i32 5
    @a = global i32 => @a = global i32 zeroinitializer
    %t = { i32, i32 } => %t = type { i32, i32 }
    define int main() {|ret i32 0|} => define i32 @main() {|ret i32 0|}
    define i8 @f(%x) {|ret i8 %x|} => define i8 @f(i8 %x) {|ret i8 %x|}
    define i8 @f(i8 %x { ret i8 %x } => define i8 @f(i8 %x) { ret i8 %x }
    define i32 @f(int a, int b) {|ret i32 %a|} => define i32 @f(i32 %a, i32 %b) {|ret i32 %a|}
    attributes #0 = { nounwind => attributes #0 = { nounwind }
    @a = global [1 x [1 x i8]] [[1]] => @a = global [1 x [1 x i8]] [[1 x i8] [i8 1]]
    @a = global [1 x { i8 }] [{ 1 }] => @a = global [1 x { i8 }] [{ i8 } { i8 1 }]
    define @f() {|ret i8 0|} => define i8 @f() {|ret i8 0|}
    define void @f(void) {|ret|} => define void @f() {|ret void|}
    define i32 @f(i32 x)|ret i32 %x|} => define i32 @f(i32 %x) {|ret i32 %x|}
    declare void @f() {|ret void|} => define void @f() {|ret void|}
    define i32 @puts(ptr) => declare i32 @puts(ptr)
    define void @f() {|br label %z|%z:|ret void|} => define void @f() {|br label %z|z:|ret void|}
    define void @f() {|br label %z|z|ret void|} => define void @f() {|br label %z|z:|ret void|}
    declare void @f(ptr captures(none, ...) => declare void @f(ptr captures(none), ...)
    declare void @f(ptr captures(none, i32) => declare void @f(ptr captures(none), i32)
    declare void @f(ptr nounwind => declare void @f(ptr) nounwind
    declare void @f() memory(argmem: read cold => declare void @f() memory(argmem: read) cold
    """),
)
def test_at_the_top_level(written, meant):
    written, meant = written.replace("|", "\n"), meant.replace("|", "\n")
    assert mended(written) == meant
    assert fix_all(written, None, True, checker.check).text == meant


def test_a_branch_on_a_number_compares_it_with_zero():
    meant = "%x.nonzero = icmp ne i32 %x, 0\n  br i1 %x.nonzero"
    text = in_function("br i32 %x, label %a, label %b")
    assert mended(text) == text.replace("br i32 %x", meant)


def test_a_type_is_followed_through_other_broken_statements():
    found = findings(in_function("%r = add %y, 1\n  %s = mul %r, 2"))
    assert [d.fixes()[0].title for d in found] == ["Insert `i64`"] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%r = add %nothing, 1", "`%nothing` needs its type"),
        ("%r = load ptr %p", "the type that it reads"),
        ("br i1 %c, label %a", "a second `label`"),
        ("%r = add i32 %x,", "expected a value"),
    ],
)
def test_what_only_the_writer_knows_is_not_guessed(line, cause):
    (found,) = findings(in_function(line))
    assert cause in found.message
    assert found.fixes() == []


@pytest.mark.parametrize(
    "token",
    [r"[)\]]", r"\b(?:i\d+|ptr|double|label) (?=(?:noundef )?[%@])", r",(?= (?!align))"],
    ids=["bracket", "type", "comma"],
)
def test_a_token_deleted_from_compiler_output_is_put_back(token):
    text = clang("tokens.c", "-O1")
    code = re.sub(r'"[^"\n]*"|;.*', lambda match: " " * len(match[0]), text)
    for match in random.Random(0).sample(list(re.finditer(token, code)), 25):
        _, fixed = first_fix(text[: match.start()] + text[match.end() :])
        assert "".join(fixed.split()) == "".join(text.split())
