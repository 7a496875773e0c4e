import pytest

from ll_lsp.llvm.memory_effects import ANYTHING, READ, WRITE, MemoryEffects
from ll_lsp.llvm.opcodes import CALLS, Opcode
from ll_lsp.model import derived, per_function
from ll_lsp.model.bodies import function_named
from ll_lsp.model.document import Document
from ll_lsp.model.pointer_casts import Through
from ll_lsp.syntax.buffer import Position, Range
from tests.fixture import check_diagnostics, source


def function(text):
    return function_named(Document(source(text)).modules[0], "@f")


def test_operands_and_users():
    f = function("""
        @g = global i32 0
        define i32 @f(i32 %x) {
        entry:
          %y = add i32 %x, %x
          store <2 x i32> <i32 1, i32 2>, ptr @g, !nontemporal !{i32 1}
          br label %exit
        exit:
          ret i32 %y
        }
    """)
    add, store, br, ret = f.statements
    assert add.opcode is Opcode.ADD and add.opcode == "add" and add.function is f
    assert [operand.definition for operand in add.operands] == [f.arguments[0]] * 2
    assert [operand.span.text for operand in store.operands] == ["<i32 1, i32 2>", "@g"]
    assert [operand.definition for operand in store.operands] == [None, f.module.lookup("@g")]
    assert str(ret.operands[0].type) == "i32"
    assert (f.arguments[0].users, add.users, f.blocks[1].users) == ([add], [ret], [br])
    assert len(f.arguments[0].uses) == 2 and store.users == []


def test_callees():
    f = function("""
        @same = weak alias void (), ptr @g
        define void @g() nounwind { ret void }
        define void @f(ptr %p) {
          call void @g()
          call void @same()
          call void @g(i32 1)
          call void %p()
          ret void
        }
    """)
    direct, aliased, mistyped, indirect, ret = f.statements
    assert direct.opcode in CALLS and "nounwind" in direct.callee.function_attributes
    assert direct.callee.direct and direct.called_function is direct.callee.header
    assert (aliased.callee_name, aliased.callee.name) == ("@same", "@g")
    assert aliased.callee.replaceable and not aliased.callee.direct
    assert mistyped.callee.name == "@g" and mistyped.called_function is None
    assert indirect.callee is ret.callee is None and not indirect.callee_name


def test_stripping_casts():
    f = function("""
        declare ptr @same(ptr returned)
        define ptr @f(ptr %p) {
          %field = getelementptr inbounds i8, ptr %p, i64 4
          %start = getelementptr i8, ptr %field, i64 0
          %copy = call ptr @same(ptr %start)
          %cast = bitcast ptr %copy to ptr
          ret ptr %cast
        dead:
          %loop = bitcast ptr %loop to ptr
          ret ptr %loop
        }
    """)
    returned, circular = (block.terminator.operands[0] for block in f.blocks)
    assert returned.stripped(Through.CASTS).name == "%copy"
    assert returned.stripped().name == "%field"
    assert returned.stripped(Through.ALL_OFFSETS | Through.RETURNED).name == "%p"
    assert circular.stripped() is None


@pytest.mark.parametrize(
    ("written", "effects"),
    [
        ("memory(read, argmem: write)", MemoryEffects(WRITE, READ, READ, READ)),
        ("argmemonly readonly", MemoryEffects(READ, 0, 0, 0)),
        ("memory(argmem: none, read)", ANYTHING),
    ],
)
def test_memory_effects(written, effects):
    f = function(f"define void @f() #0 {{ ret void }}\nattributes #0 = {{ {written} }}")
    assert f.function_attributes.memory == effects


def test_only_the_last_definition_of_a_group_counts():
    check_diagnostics("""
        @g = global i32 0
        define void @f() #0 {
          store i32 1, ptr @g
          ret void
        }
        attributes #0 = { memory(none) }
        attributes #0 = { nounwind }
    """)


@per_function
def _is_nounwind(function):
    return "nounwind" in function.function_attributes


@derived
def _is_f_nounwind(module):
    return _is_nounwind(function_named(module, "@f"))


def test_a_memo_neither_hides_reads_nor_survives_an_edit():
    document = Document("define void @f() #0 {\n  ret void\n}\n\nattributes #0 = { nounwind }\n")
    module = document.modules[0]
    assert _is_nounwind(function_named(module, "@f")) and _is_f_nounwind(module)
    document.edit(Range(Position(4, 18), Position(4, 26)), "cold")
    assert document.modules[0] is module
    assert not _is_nounwind(function_named(module, "@f")) and not _is_f_nounwind(module)
