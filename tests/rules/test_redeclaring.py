"""The fix of `declaration-mismatch`, which changes a declaration together with its calls."""

import random
import re
from itertools import count

import pytest

from ll_lsp.analysis.interfaces import interfaces
from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.rules.lint.declaration_mismatch import check_declarations
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.fixture import source
from tests.linked_program import output_of
from tests.llvm_tools import llvm_as

CALL_CODES = {"convention-mismatch", "abi-mismatch", "argument-count", "argument-type"}
CALL_CODES |= {"return-type", "variadic-mismatch"}


def mismatches(text, library):
    document, defined = Document(text), interfaces(Document(library))
    found = check_declarations(document, lambda n: [("b.ll", defined[n])] if n in defined else [])
    return document, list(found)


def fixed(text, library, release=22):
    """The title and the result of the first finding's only fix."""
    document, found = mismatches(text, library)
    (fix,) = found[0].fixes()
    result = applied(document, fix.edits)
    assert llvm_as(result, release) == (True, ""), result
    assert len(mismatches(result, library)[1]) == len(found) - 1
    return fix.title.removeprefix("Declare it as b.ll defines it"), result


def call_faults(text):
    return [found.code for found in checker.check(Document(text)) if found.code in CALL_CODES]


def caller(declaration, *lines):
    body = "".join(f"  {line}\n" for line in lines)
    return f"{declaration}\ndefine void @caller(i32 %n, ptr %p) {{\n{body}  ret void\n}}\n"


@pytest.mark.parametrize(
    ("declaration", "before", "definition", "after", "title"),
    [
        ("void @f()", ["call void @f()"] * 2, "fastcc void @f()", ["call fastcc void @f()"] * 2, ", and change its 2 calls"),
        ("void @f()", ["call fastcc void @f()"], "fastcc void @f()", ["call fastcc void @f()"], ""),
        ("void @f(i32)", ["call void @f(i32 %n)"], "void @f(ptr, i32)", ["call void @f(ptr poison, i32 %n)"], ", and change its call, with `poison` for what is missing"),
        ("void @f()", ["call void @f()"], "void @f(i32 noundef)", ["call void @f(i32 0)"], ", and change its call, with `0` for what is missing"),
        ("void @f(ptr, i32, i8)", ["call void @f(ptr %p, i32 noundef %n, i8 0)"], "void @f(i32)", ["call void @f(i32 noundef %n)"], ", and change its call"),
        ("void @f(i32)", ["call void @f(i32 %n)"], "void @f(i64)", ["%sext = sext i32 %n to i64", "call void @f(i64 %sext)"], ", and change its call"),
        ("void @f(ptr)", ["call void @f(ptr nonnull %p)"], "void @f(ptr byval(i64) align 8)", ["call void @f(ptr nonnull byval(i64) align 8 %p)"], ", and change its call"),
        ("void @f(ptr, i32)", ["call void @f(ptr %p, i32 1)"], "void @f(ptr, ...)", ["call void (ptr, ...) @f(ptr %p, i32 1)"], ", and change its call"),
        ("void @f(...)", ["call void (i32, ...) @f(i32 1)"], "fastcc void @f(i32)", ["call fastcc void @f(i32 1)"], ", and change its call"),
        ("void @f()", ["call void @f()"], "signext i8 @f()", ["%result = call signext i8 @f()"], ", and change its call"),
        ("i32 @f()", ["%r = call noundef i32 @f()", "store i32 %r, ptr %p"], "i64 @f()", ["%result = call i64 @f()", "%r = trunc i64 %result to i32", "store i32 %r, ptr %p"], ", and change its call"),
        ("i32 @f()", ["%1 = call i32 @f()", "%2 = add i32 %1, 1"], "i64 @f()", ["%result = call i64 @f()", "%1 = trunc i64 %result to i32", "%2 = add i32 %1, 1"], ", and change its call"),
        ("i32 @f()", ["%1 = call i32 @f()", "%2 = add i32 %n, 1"], "void @f()", ["call void @f()", "%1 = add i32 %n, 1"], ", and change its call, and renumber"),
        ("i32 @f(i32)", ["%1 = call i32 @f(i32 %n)", "%2 = call i32 @f(i32 %1)"], "void @f(i32, i8)", ["call void @f(i32 %n, i8 poison)", "call void @f(i32 poison, i8 poison)"], ", and change its 2 calls, with `poison` for what is missing, and renumber"),
    ],
)  # fmt: skip
def test_calls_follow_the_declaration(declaration, before, definition, after, title):
    found = fixed(
        caller(f"declare {declaration}", *before), f"define {definition} {{ unreachable }}"
    )
    assert found == (title, caller(f"declare {definition.replace(' noundef', '')}", *after))


def test_a_musttail_call_is_left_and_the_title_says_so():
    text = caller("declare void @f(i32, ptr)", *["call void @f(i32 %n, ptr %p)"] * 2)
    text = text.replace(
        "call void @f(i32 %n, ptr %p)\n  ret", "musttail call void @f(i32 %n, ptr %p)\n  ret"
    )
    title, result = fixed(text, "define fastcc void @f(i32, ptr) { ret void }")
    assert title == ", and change 1 of its 2 calls"
    assert call_faults(result) == ["convention-mismatch"]


def test_the_result_of_an_invoke_is_converted_where_it_returns():
    text = source("""
        declare i32 @f()
        declare i32 @personality(...)
        define i32 @caller() personality ptr @personality {
          %1 = invoke i32 @f() to label %2 unwind label %4
        2:
          %3 = add i32 %1, 1
          ret i32 %3
        4:
          %5 = landingpad { ptr, i32 } cleanup
          ret i32 0
        }
    """)
    _, result = fixed(text, "define i64 @f() { ret i64 0 }")
    assert "1:\n  %trunc = trunc i64 %result to i32\n  %2 = add i32 %trunc, 1\n" in result


def test_typed_pointers_keep_other_uses_valid():
    text = source("""
        @table = global void (i32)* @f
        declare void @f(i32)
        define void @caller() {
          call void @f(i32 1)
          call void bitcast (void (i32)* @f to void ()*)()
          ret void
        }
    """)
    library = "%S = type { %S* }\ndefine void @f(i32, %S*) { ret void }"
    _, result = fixed(text, library, 14)
    assert result.startswith("%S = type opaque\n")
    assert "call void @f(i32 poison, %S* poison)" in result
    assert call_faults(result) == []


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O0", "-g"], ["-O2", "-g"]], ids=" ".join)
@pytest.mark.parametrize("wide", ["caller", "library"])
def test_a_struct_that_moves_between_registers_and_memory(wide, flags, release):
    def compiled(side, *more):
        wide_here = ["-DWIDE"] * (side == wide)
        return clang("linked/structs.c", *more, *wide_here, *flags, release=release)

    text, library = compiled("caller", "-DCALLER"), compiled("library")
    messages = {
        found.message.split("`")[1]: found.message for found in mismatches(text, library)[1]
    }
    assert "sret(%struct.Pair)" in messages["@make"]
    assert "byval(%struct.Pair)" in messages["@total"]
    for _ in messages:
        _, text = fixed(text, library, release)
    assert call_faults(text) == []
    assert output_of(text, library, release=release) == "4 120 17\n"


CASES = 150
PARAMETERS = ["i1", "i8 signext", "i8 zeroext", "i32", "i64 noundef", "i64 inreg", "double"]
PARAMETERS += ["<2 x float>", "%S", "{ i64, i64 }", "i8*", "%S* nonnull", "%T* byval(%T) align 8"]
RESULTS = ["void", "void", "i32", "zeroext i8", "noundef i64", "float", "%S", "{ i64, i64 }", "%T*"]
ATTRIBUTES = re.compile(r" (signext|zeroext|noundef|inreg|nonnull|byval|sret).*")


def random_signature(generator):
    result = generator.choice(RESULTS)
    parameters = generator.choices(PARAMETERS, k=generator.randrange(4))
    if result == "void" and generator.random() < 0.5:
        parameters.insert(0, "%T* sret(%T) align 8")
    dots = ["..."] * (generator.random() < 0.15)
    convention = "" if dots else generator.choice(["", "fastcc "])
    return convention, result, parameters, dots


def random_caller(generator):
    """With numbered values, a call and an invoke, each of whose results is stored."""
    convention, result, parameters, dots = random_signature(generator)
    *attributes, type_ = result.split(" ", 1) if result[0] in "zn" else [result]
    bare = [ATTRIBUTES.sub("", each) for each in parameters]
    arguments = [f"{each} %{index}" for index, each in enumerate(parameters)] + ["i32 7"] * len(
        dots
    )
    written = " ".join([*attributes, f"{type_} ({', '.join(bare + dots)})" if dots else type_])
    call, numbers = f"{convention}{written} @f({', '.join(arguments)})", count(len(bare) + 1)
    lines = []
    for opcode in "call", "invoke":
        name = "" if type_ == "void" else f"%{next(numbers)}"
        lines.append(f"{name} = " * bool(name) + f"{opcode} {call}")
        if opcode == "invoke":
            block = next(numbers)
            lines += [f"  to label %{block} unwind label %pad", f"{block}:"]
        lines += [f"store {type_} {name}, {type_}* null"] * bool(name)
    body = "\n  ".join(lines)
    return (
        f"%S = type {{ i32, i32 }}\n%T = type {{ i64, i64, i64 }}\n"
        f"declare {convention}{result} @f({', '.join(parameters + dots)})\n"
        f"define void @caller({', '.join(bare)}) personality i8* null {{\n  {body}\n  ret void\n"
        f"pad:\n  %{next(numbers)} = landingpad i32 cleanup\n  ret void\n}}\n"
    )


@pytest.mark.parametrize("release", [14, 22])
def test_any_signature_can_become_any_other(release):
    generator, tried = random.Random(release), 0
    for _ in range(CASES):
        text = random_caller(generator)
        convention, result, parameters, dots = random_signature(generator)
        library = (
            f"%S = type {{ i32, {generator.choice(['i32', '%U'])} }}\n%U = type {{ %T* }}\n"
            f"%T = type {{ i64, i64, {generator.choice(['i64', '[4 x i64]'])} }}\n"
            f"define {convention}{result} @f({', '.join(parameters + dots)}) {{ unreachable }}"
        )
        if release == 22:
            text, library = (re.sub(r"(\{[^{}\n]*\}|[%\w]+)\*+", "ptr", t) for t in (text, library))
        if mismatches(text, library)[1]:
            title, result = fixed(text, library, release)
            assert "leave" not in title
            assert call_faults(result) == [], result
            tried += 1
    assert tried > CASES / 2
