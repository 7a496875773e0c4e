"""A program for each safe fix. Each one's `main` returns 42.

Where LLVM rejects the fault, `«slip|intended»` gives both the faulty and the intended program.
"""

import re
from typing import NamedTuple

from ll_lsp.llvm.releases import DEFAULT

_SLIP = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)


class Case(NamedTuple):
    title: str
    """How the fix's title starts."""
    text: str
    pinned: int | None = None
    runner: int = DEFAULT
    """The installed release that runs it."""

    @property
    def faulty(self):
        return _SLIP.sub(r"\1", self.text)

    @property
    def intended(self):
        return _SLIP.sub(r"\2", self.text)


def main(*lines, above=(), below=()):
    body = [line if line.endswith(":") else f"  {line}" for line in lines]
    return "\n".join([*above, "define i32 @main() {", *body, "}", *below, ""])


def beside_main(*entities):
    return main("ret i32 42", above=entities)


def calling(function, *entities, attributes=""):
    """`@f` gets the address of a 42."""
    return main(
        "%slot = alloca i32",
        "store i32 42, ptr %slot",
        f"%result = {attributes}call i32 @f(ptr %slot)",
        "%kept = add i32 %result, 0",
        "ret i32 %kept",
        above=[function, *entities],
    )


def reader(parameter="", attributes=""):
    header = f"define i32 @f(ptr {parameter} %p) {attributes}"
    return f"{header} {{\n  %x = load i32, ptr %p\n  ret i32 %x\n}}"


def writer(attributes, name="@f"):
    return f"""@count = global i32 0
define i32 {name}(ptr %p) {attributes} {{
  store i32 1, ptr @count
  %x = load i32, ptr %p
  ret i32 %x
}}"""


def with_debug_info(subprogram, units="!llvm.dbg.cu = !{!1}", type_="type: !5, "):
    return f"""define i32 @main() !dbg !3 {{
  ret i32 42, !dbg !4
}}
{units}
!llvm.module.flags = !{{!0}}
!0 = !{{i32 2, !"Debug Info Version", i32 3}}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = {subprogram}name: "main", file: !2, {type_}spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DISubroutineType(types: !{{}})
"""


ATOMIC_ALIGNMENT = """\
@lock = global [2 x i32] zeroinitializer
define i32 @main() {
  %old = cmpxchg ptr @lock, i64 0, i64 1 seq_cst seq_cst, align 8
  ret i32 42
}
"""
BYTES = "@bytes = global [8 x i32] [i32 0, i32 42, i32 42, i32 0, i32 0, i32 0, i32 0, i32 0]"
_SECOND = "getelementptr (i8, ptr @bytes, i64 4)"
_THIRD = "getelementptr (i8, ptr @bytes, i64 8)"
_MEMCPY = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"
_MARKERS = [f"declare void @llvm.lifetime.{end}.p0(ptr)" for end in ("start", "end")]
_FAST = "define fastcc i32 @f(i32 %x) {\n  ret i32 %x\n}"

_ALIGNMENTS = {
    "an atomic's global": Case("Raise the alignment of `@lock` to 8", ATOMIC_ALIGNMENT),
    "an alloca with a count": Case(
        "Raise the alignment of `%a` to 8",
        main(
            "%a = alloca i8, i32 16, addrspace(0)",
            "store atomic i64 42, ptr %a seq_cst, align 8",
            "%x = load i32, ptr %a, align 1",
            "ret i32 %x",
        ),
    ),
    "an aligned offset": Case(
        "Raise the alignment of `@bytes` to 8",
        main(f"%x = load i32, ptr {_THIRD}, align 8", "ret i32 %x", above=[f"{BYTES}, align 4"]),
    ),
    "an odd offset": Case(
        "Change to `align 4`",
        main(f"%x = load i32, ptr {_SECOND}, align 8", "ret i32 %x", above=[BYTES]),
    ),
    "an atomic that keeps its natural alignment": Case(
        "Change to `align 4`",
        main(f"%x = load atomic i32, ptr {_SECOND} seq_cst, align 8", "ret i32 %x", above=[BYTES]),
    ),
    "an alignment that is not written": Case(
        "Change to `align 1`",
        main(
            "%x = load i32, ptr getelementptr (i8, ptr @packed, i64 1)",
            "ret i32 %x",
            above=["@packed = global <{ i8, i32 }> <{ i8 0, i32 42 }>, align 4"],
        ),
    ),
    "the source of a copy": Case(
        "Change to `align 4`",
        main(
            "%a = alloca i32, align 8",
            f"call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 {_SECOND}, i64 4, i1 0)",
            "%x = load i32, ptr %a",
            "ret i32 %x",
            above=[BYTES, _MEMCPY],
        ),
    ),
    "a section that is read as one array": Case(
        "Change to `align 4`",
        main(
            "%claims = load i32, ptr @second, align 16",
            "%x = load i32, ptr @second",
            "%step = sub i32 ptrtoint (ptr @second to i32), ptrtoint (ptr @first to i32)",
            "%sum = add i32 %x, %step",
            "ret i32 %sum",
            above=[
                '@first = global i32 0, section "table", align 16',
                '@second = global i32 38, section "table", align 4',
            ],
        ),
    ),
}

_BEHAVIOUR = {
    "returns_twice": Case(
        "Add `returns_twice`",
        main(
            "%state = alloca [512 x i8], align 16",
            "%again = call i32 @_setjmp(ptr %state)",
            "%result = add i32 %again, 42",
            "ret i32 %result",
            above=["declare i32 @_setjmp(ptr)"],
        ),
    ),
    **{
        flag: Case(
            title,
            main(
                f"%nan = fcmp {flag} uno double 1.0, 2.0",
                "%result = select i1 %nan, i32 0, i32 42",
                "ret i32 %result",
            ),
        )
        for flag, title in {"nnan": "Remove `nnan`", "fast": "Change `fast`"}.items()
    },
    "a broken promise": Case("Change to `memory(", calling(writer("memory(argmem: read)"))),
    "a broken promise in a shared group": Case(
        "Change to `memory(",
        calling(writer("#0"), "declare void @g() #0", "attributes #0 = { memory(argmem: read) }"),
    ),
    "a tail call that is handed the frame": Case(
        "Remove `tail`", calling(reader(), attributes="tail ")
    ),
    "an access after the lifetime": Case(
        "Remove the lifetime markers",
        main(
            "%a = alloca i32",
            "call void @llvm.lifetime.start.p0(ptr %a)",
            "call void @llvm.lifetime.end.p0(ptr %a)",
            "store i32 42, ptr %a",
            "%x = load i32, ptr %a",
            "ret i32 %x",
            above=_MARKERS,
        ),
    ),
    "an unused value": Case(
        "Delete instruction", main("%1 = add i32 1, 2", "%2 = add i32 40, 2", "ret i32 %2")
    ),
    "an unreachable block": Case(
        "Delete this block",
        main(
            "br label %2",
            "1:",
            "br label %2",
            "2:",
            "%3 = phi i32 [ 42, %0 ], [ 1, %1 ]",
            "ret i32 %3",
        ),
    ),
    "a call's convention": Case(
        "Call with `fastcc`", main("%x = call i32 @f(i32 42)", "ret i32 %x", above=[_FAST])
    ),
    "many calls' convention": Case(
        "Make all 2 such calls",
        main("%x = call i32 @f(i32 42)", "%y = call i32 @f(i32 %x)", "ret i32 %y", above=[_FAST]),
    ),
    "a variadic callee": Case(
        "Call it as",
        main(
            "%n = call i32 @printf(ptr @format, i32 7)",
            "ret i32 42",
            above=['@format = constant [4 x i8] c"%d\\0A\\00"', "declare i32 @printf(ptr, ...)"],
        ),
    ),
}

_UPGRADES = {
    "nocapture": Case("Change to `captures(none)`", calling(reader("nocapture")), 22),
    "readonly": Case(
        "Change to `memory(argmem: read)`", calling(reader("", "argmemonly readonly")), 22
    ),
    "typed pointers": Case(
        "Change all typed pointers",
        main("%x = load i32, i32* @g", "ret i32 %x", above=["@g = global i32 42"]),
        22,
    ),
    "an intrinsic's name": Case(
        "Rename to `@llvm.vector.reduce.add.v2i32`",
        main(
            "%x = call i32 @llvm.experimental.vector.reduce.add.v2i32(<2 x i32> <i32 40, i32 2>)",
            "ret i32 %x",
            above=["declare i32 @llvm.experimental.vector.reduce.add.v2i32(<2 x i32>)"],
        ),
        14,
        runner=14,
    ),
    "an intrinsic's parameter": Case(
        "Change to today's `llvm.lifetime.start`",
        main(
            "%a = alloca i32",
            "call void @llvm.lifetime.start.p0(i64 4, ptr %a)",
            "store i32 42, ptr %a",
            "%x = load i32, ptr %a",
            "ret i32 %x",
            above=["declare void @llvm.lifetime.start.p0(i64, ptr)"],
        ),
        22,
    ),
    "a flag of a later release": Case(
        "Remove `nneg`", main("%x = zext «nneg |»i8 42 to i32", "ret i32 %x"), 14, runner=14
    ),
    "a word of an earlier release": Case(
        "Change to `nodeduplicate`",
        beside_main("$g = comdat «noduplicates|nodeduplicate»", "@g = global i32 0, comdat"),
        22,
    ),
    "poison before LLVM 12": Case(
        "Change to `undef`",
        main("%x = select i1 true, i32 42, i32 poison", "ret i32 %x"),
        11,
        runner=14,
    ),
    "parentheses after align before LLVM 11": Case(
        "Change to `align 4`", beside_main("declare void @f(i32* align(4))"), 10, runner=14
    ),
    "byval's type": Case(
        "Change to `byval(i32)`",
        main(
            "%x = call i32 @f(i32* byval(i32) @g)",
            "ret i32 %x",
            above=[
                "@g = global i32 42",
                "define i32 @f(i32* byval«|(i32)» %p) {\n  %x = load i32, i32* %p\n  ret i32 %x\n}",
            ],
        ),
        14,
        runner=14,
    ),
    "inline assembly's element type": Case(
        "Add `elementtype(i32)`",
        main(
            'call void asm "", "*m"(i32* «|elementtype(i32) »@g)',
            "ret i32 42",
            above=["@g = global i32 0"],
        ),
        14,
        runner=14,
    ),
}

_SLIPS = {
    "alignment in a group": Case(
        "Change to `align=16`",
        calling(reader("", "#0"), "attributes #0 = { align« |=»16 }"),
    ),
    "a flag of another opcode": Case(
        "Remove `nsw`", main("%x = sdiv «nsw |»i32 84, 2", "ret i32 %x")
    ),
    "a field's index": Case(
        "Change to `i32`",
        main(
            "%p = getelementptr { i8, i32 }, ptr @g, i64 0, «i64|i32» 1",
            "%x = load i32, ptr %p",
            "ret i32 %x",
            above=["@g = global { i8, i32 } { i8 1, i32 42 }"],
        ),
    ),
    "a named store": Case(
        "Remove `%done =`",
        main(
            "%a = alloca i32",
            "«%done = |»store i32 42, ptr %a",
            "%x = load i32, ptr %a",
            "ret i32 %x",
        ),
    ),
    "forwarded arguments": Case(
        "Add `...`",
        main(
            "%n = call i32 (ptr, ...) @say(ptr @format, i32 7)",
            "ret i32 42",
            above=[
                '@format = constant [4 x i8] c"%d\\0A\\00"',
                "declare i32 @printf(ptr, ...)",
                "define i32 @say(ptr %format, ...) {",
                "  %n = musttail call i32 (ptr, ...) @printf(ptr %format«|, ...»)",
                "  ret i32 %n",
                "}",
            ],
        ),
    ),
    "a stale use-list order": Case(
        "Remove the directive",
        main("%x = add i32 40, 2", "ret i32 %x", "«uselistorder i32 %x, { 1, 0 }|»"),
    ),
    "a late type": Case(
        "Move the definition of `%pair` up",
        main(
            "%p = getelementptr %pair, ptr @bytes, i64 0, i32 1",
            "%x = load i32, ptr %p",
            "ret i32 %x",
            above=["«|%pair = type { i32, i32 }»", BYTES],
            below=["«%pair = type { i32, i32 }|»"],
        ),
    ),
    "a late source_filename": Case(
        "Move it to the top",
        main(
            "ret i32 42", above=['«|source_filename = "a.c"»'], below=['«source_filename = "a.c"|»']
        ),
    ),
    "a declaration's personality": Case(
        "Remove the personality", beside_main("declare void @f()« personality ptr @main|»")
    ),
    "a declaration's parameter names": Case(
        "Remove `%x`", beside_main("declare void @f(i32 %x, i32« %x|»)")
    ),
    "a no-break space": Case("Change the no-break spaces", main("ret i32«\xa0| »42")),
    "a zero-width space": Case("Remove the zero-width spaces", main("ret i32 «\u200b|»42")),
    "a second edge": Case(
        "Add `[ 42, %0 ]`",
        main(
            "br i1 true, label %next, label %next",
            "next:",
            "%x = phi i32 [ 42, %0 ]«|, [ 42, %0 ]»",
            "ret i32 %x",
        ),
    ),
    "a number that is too low": Case(
        "Renumber",
        main("%«5|1» = add i32 40, 1", "%2 = add i32 %«5|1», 1", "ret i32 %2"),
    ),
    "a repeated line": Case(
        "Remove the repeated line", beside_main("declare void @f()", "«declare void @f()|»")
    ),
    "a subprogram that is not distinct": Case(
        "Add `distinct`", with_debug_info("«|distinct »!DISubprogram(")
    ),
    "a flag for zero": Case(
        "Change to `0`",
        with_debug_info("distinct !DISubprogram(").replace(
            "spFlags: DISPFlagDefinition", "spFlags: DISPFlagDefinition, flags: «DIFlagZero|0»"
        ),
    ),
}

RUNNABLE = _ALIGNMENTS | _BEHAVIOUR | _UPGRADES | _SLIPS

UNRUNNABLE = {
    "an element type in an intrinsic that only BPF has": Case(
        "Add `elementtype([2 x i32])`",
        """target triple = "bpf"
declare i32* @llvm.preserve.array.access.index.p0i32.p0a2i32([2 x i32]*, i32, i32)
define i32* @f([2 x i32]* %p) {
  %q = call i32* @llvm.preserve.array.access.index.p0i32.p0a2i32(
      [2 x i32]* «|elementtype([2 x i32]) »%p, i32 1, i32 1)
  ret i32* %q
}
""",
        14,
        runner=14,
    ),
}
"""No program with these runs here, for the reason in each name. LLVM's reading is compared."""
