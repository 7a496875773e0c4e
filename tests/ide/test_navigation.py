import pytest

from ll_lsp.ide import navigation
from ll_lsp.ide.navigation import declaration, definition, implementation, type_definition
from tests.fixture import CURSOR, source
from tests.ide.support import cursor, go

EVERY_KIND = source("""
    %x = type { i32 }
    $f = comdat any
    @table = constant ptr blockaddress(@f, %next), comdat($f)
    define i32 @f(i32 %x) #0 comdat {
      %slot = alloca %x, !note !0
      br label %next ; %x in a comment
    next:            ; preds = %0
      %y = call i32 @"f"(i32 %x) #0
      ret i32 %y
    }
    define void @g(i32 %x) { ret void }
    attributes #0 = { nounwind }
    !named = !{!0, !00}
    !0 = !{!"%x"}
    ^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
    ^1 = gv: (name: "f", summaries: (function: (module: ^0)))
""")


def references(at, with_definitions):
    return navigation.references(at.module, at.symbol, with_definitions) if at.symbol else []


def at(text, before):
    """The text with the cursor just before the end of `before`."""
    end = text.index(before) + len(before) - 1
    return text[:end] + CURSOR + text[end:]


@pytest.mark.parametrize(
    ("before", "defined", "used"),
    [
        ("alloca %x", ["1:%x"], ["5:%x"]),
        ('"(i32 %x', ["4:%x"], ["8:%x"]),
        ("ret i32 %y", ["8:%y"], ["9:%y"]),
        ("label %next", ["7:next"], ["3:%next", "6:%next"]),
        ("(@f, %next", ["7:next"], ["3:%next", "6:%next"]),
        ("preds = %0", ["5:%slot = alloca %x, !note !0"], []),
        ("blockaddress(@f", ["4:@f"], ["3:@f", '8:@"f"']),
        ("#0 comdat", ["2:$f"], ["3:$f", "4:comdat"]),
        (") #0", ["12:#0"], ["4:#0", "8:#0"]),
        ("!note !0", ["14:!0"], ["5:!0", "13:!0", "13:!00"]),
        ("!named", ["13:!named"], []),
        ("module: ^0", ["15:^0"], ["16:^0"]),
        ("; %x", [], []),
        ('!"%x', [], []),
    ],
)
def test_every_kind_of_name(before, defined, used):
    text = at(EVERY_KIND, before)
    assert go(definition, text) == defined
    assert go(references, text, False) == used
    assert sorted(go(references, text, True)) == sorted(defined + used)


def test_a_position_just_after_a_name_is_on_it():
    assert go(definition, "@g = global i8 0\n@p = global ptr @g<|>") == ["1:@g"]
    assert go(definition, "@g = global i8 0\n@p = global ptr @g<|>, align 8") == ["1:@g"]


def test_implicit_numbers():
    text = """
        define i32 @f(i32) {
          add i32 %0, 1
          ret i32 %2
        }"""
    assert go(definition, at(text, "add i32 %0")) == ["1:i32"]
    assert go(definition, at(text, "ret i32 %2")) == ["2:add i32 %0, 1"]


def test_names_in_broken_statements():
    text = """
        %T = type { i8 }
        declare void @g(i32)
        define void @f(i32 %a) {
          %b = add i32 %a,
          call void @g(%T %b
          ret void
        }"""
    assert go(references, at(text, "(i32 %a"), True) == ["3:%a", "4:%a"]
    assert go(definition, at(text, "%T %b")) == ["4:%b"]
    assert go(definition, at(text, "@g(%T")) == ["1:%T"]
    assert go(definition, at(text, "call")) == ["2:@g"]


def test_parameters_of_a_broken_header():
    text = "define void @f(i32 %a, {\n  %b = add i32 %<|>a, 1\n  ret void\n}"
    assert go(definition, text) == ["1:%a"]


def test_modules_of_one_buffer_are_apart():
    text = """
        ;--- a.ll
        @g = global i8 0
        ;--- b.ll
        @g = global i8 1
        @p = global ptr @<|>g
        ;--- notes.txt
        @g
    """
    assert go(references, text, True) == ["4:@g", "5:@g"]
    assert cursor(";--- a.ll\n@g = global i8 0\n;--- notes.txt\n@<|>g") is None


CALLEES = """
    declare i32 @a(i32 %first, ...)
    declare i32 @b(i32)
    declare i32 @c(i32)
    @alias = alias i32 (i32), ptr @b
    @table = constant [2 x { ptr, ptr }] [{ ptr, ptr } { ptr @a, ptr @b }, { ptr, ptr } { ptr @c, ptr null }]
    @mutable = global ptr @a
    define void @f(i1 %k, i64 %i, ptr %unknown) {
    entry:
      BODY
      ret void
    }
"""


def callees(feature, body):
    return go(feature, CALLEES.replace("BODY", body))


@pytest.mark.parametrize("word", ["tail", "call", "fastcc", "noundef", "i32", "@b"])
def test_callee_from_anywhere_on_the_head(word):
    assert callees(definition, at("tail call fastcc noundef i32 @b(i32 1)", word)) == ["2:@b"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%p = bitcast ptr @alias to ptr", ["2:@b"]),
        ("%p = select i1 %k, ptr @a, ptr @c", ["1:@a", "3:@c"]),
        ("br label %l\n l:\n %p = phi ptr [ @c, %entry ], [ %p, %l ]", ["3:@c"]),
        ("%p = load ptr, ptr @table", ["1:@a"]),
        ("%p = load ptr, ptr getelementptr (i8, ptr @table, i64 16)", ["3:@c"]),
        ("%q = getelementptr { ptr, ptr }, ptr @table, i64 %i, i32 0\n %p = load ptr, ptr %q", ["1:@a", "3:@c"]),
        ("%q = getelementptr [2 x ptr], ptr @table, i64 0, i64 %i\n %p = load ptr, ptr %q", ["1:@a", "2:@b"]),
        ("%p = load ptr, ptr @mutable", []),
        ("%p = select i1 %k, ptr %unknown, ptr @b", ["2:@b"]),
    ],
)  # fmt: skip
def test_evident_targets_of_a_pointer(body, expected):
    assert callees(implementation, f"{body}\n c<|>all i32 %p(i32 1)") == expected


def test_a_called_pointer_also_leads_to_its_own_definition():
    body = "%p = select i1 %k, ptr @a, ptr @c\n call i32 %<|>p(i32 1)"
    assert callees(definition, body) == ["1:@a", "3:@c", "9:%p"]
    assert callees(definition, "c<|>all i32 %unknown(i32 1)") == ["7:%unknown"]


def test_declaration_stops_at_an_alias():
    assert callees(definition, "call i32 @al<|>ias(i32 1)") == ["2:@b"]
    assert callees(declaration, "call i32 @al<|>ias(i32 1)") == ["4:@alias"]


def test_callee_through_a_typed_pointer_cast():
    text = """
        declare void @g(i8*)
        define void @f() {
          call void bit<|>cast (void (i8*)* @g to void ()*)()
          ret void
        }"""
    assert go(definition, text) == ["1:@g"]


def test_from_an_argument_to_its_parameter():
    assert callees(implementation, "call i32 (i32, ...) @a(i32 <|>1, i8 2)") == ["1:%first"]
    assert callees(implementation, "call i32 (i32, ...) @a(i32 1, i<|>8 2)") == ["1:..."]
    assert callees(implementation, "call i32 @alias(i32 <|>1)") == ["2:i32"]
    assert callees(implementation, "call i32 @b(i32 1, i32 <|>2)") == []


@pytest.mark.parametrize("before", ["ptr %slot", "ptr %in", "ptr @g", "%S %v"])
def test_type_definition(before):
    text = """
        %S = type { i8 }
        @g = external global [2 x %S]
        define void @f(ptr byval(%S) %in) {
          %slot = alloca %S
          %v = load %S, ptr %in
          store %S %v, ptr %slot
          store i8 0, ptr @g
          ret void
        }"""
    assert go(type_definition, at(text, before)) == ["1:%S"]
