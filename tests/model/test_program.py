"""What a name means among linked modules."""

import pytest

from ll_lsp.model import derived
from ll_lsp.model.bodies import function_named
from ll_lsp.model.program import LinkedFile, Program, per_program, program_of
from ll_lsp.syntax import ast

DECLARED = "declare void @f()\n"


def defined(linkage=""):
    return f"define {linkage} void @f() {{\n  ret void\n}}\n"


def program_from(*texts):
    program = Program([LinkedFile.of_text(str(i), text) for i, text in enumerate(texts)])
    return program, program.files[0].document.modules[0]


def where_defined(module):
    program = program_of(module)
    found = program.definition(module, "@f")
    file = found and program.file_with(found.entity.chunk)
    return file and int(file.label)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([DECLARED, DECLARED, defined()], 2),
        ([DECLARED, defined("internal")], None),
        ([DECLARED, defined("available_externally")], None),
        ([DECLARED, defined("weak"), defined()], 2),
        ([DECLARED, defined("linkonce_odr"), defined("linkonce_odr")], 1),
        ([DECLARED, defined(), defined()], None),
        ([DECLARED, "define void @f(oops {\n}"], None),
        ([defined("weak"), defined()], 1),
        ([defined("weak"), defined("weak")], 0),
        ([defined("available_externally"), defined()], 1),
        ([defined("linkonce_odr"), defined("weak_odr")], 0),
        ([defined("internal"), defined()], 0),
    ],
)
def test_the_definition_is_the_linkers(texts, expected):
    program, module = program_from(*texts)
    with program.linked():
        assert where_defined(module) == expected


def test_a_library_does_not_take_the_definition_of_one_of_its_programs():
    program, module = program_from(DECLARED, defined())
    program.files[0].groups, program.files[1].groups = frozenset("ab"), frozenset("a")
    with program.linked():
        assert where_defined(module) is None


def test_a_callee_is_found_behind_another_modules_alias():
    caller = DECLARED + "define void @main() {\n  call void @f()\n  ret void\n}"
    other = "@f = alias void (), ptr @g\n" + defined("internal").replace("@f", "@g")
    program, module = program_from(caller, other)
    [call] = function_named(module, "@main").all(ast.Call)
    with program.linked():
        callee = program.callee(call)
    assert (callee.name, callee.module) == ("@g", program.files[1].document.modules[0])


def test_only_the_files_that_share_a_name_are_read():
    program, module = program_from(defined(), defined("internal"), DECLARED, "@g = global i8 0")
    with program.linked():
        own, other = program.modules_naming(module, "@f")
        assert program.identity(own, "@f") == program.identity(other, "@f")
    assert [file.is_read for file in program.files] == [True, False, True, False]


def test_a_cached_answer_belongs_to_one_program():
    cached, alone = per_program(where_defined), derived(where_defined)
    program, module = program_from(DECLARED, defined())
    with program.linked():
        assert (cached(module), alone(module)) == (1, None)
    assert cached(module) is None
    with Program([program.files[0], LinkedFile.of_text("2", defined())]).linked():
        assert cached(module) == 2
