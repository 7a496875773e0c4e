"""Declaring a function of the C library."""

import re
import subprocess

import pytest

from ll_lsp.llvm import c_library
from ll_lsp.model.document import Document
from ll_lsp.syntax import ast
from tests.fixture import findings
from tests.llvm_tools import tool
from tests.rules.slips.mending import first_fix, mended

HEADERS = "ctype dirent dlfcn fcntl math stdio stdlib string sys/stat unistd"


def compiled(source, release, *flags):
    command = [tool("clang", release), "-xc", "-S", "-emit-llvm", "-w", "-o-", *flags, "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (module,) = Document(done.stdout).modules
    return module


def ours(module, name):
    return c_library.signature(name, module.triple, module.layout, module.typed_pointers)


@pytest.mark.parametrize("release", [14, 22])
def test_every_signature_is_the_one_in_the_headers(release):
    source = "".join(f"#include <{header}.h>\n" for header in HEADERS.split())
    declared = {}
    # `__printf_chk` and its kin are in the headers only for a fortified build.
    for is_checked, flags in (True, ["-D_FORTIFY_SOURCE=2", "-O1"]), (False, []):
        listed = [name[1:] for name in c_library.PROTOTYPES if name.endswith("_chk") == is_checked]
        uses = f"void *all[] = {{ {', '.join(listed)} }};"
        module = compiled(source + uses, release, "-D_GNU_SOURCE", *flags)
        for header in module.entities(ast.FunctionHeader):
            # glibc gives some functions another name for the linker.
            declared[re.sub(r"__isoc\d+_", "", header[header.node.name])] = header.node.signature
    for name, prototype in c_library.PROTOTYPES.items():
        if "handle" in (prototype.result, *prototype.parameters):
            assert ours(module, name).erased is declared[name].erased, name
        else:
            assert ours(module, name) is declared[name], name


@pytest.mark.parametrize(
    "target", ["i686-linux-gnu", "x86_64-windows-msvc", "aarch64-apple-macos", "wasm32", "avr"]
)
def test_sizes_follow_the_target(target):
    source = """
        long strtol(const char *, char **, int); void *malloc(__SIZE_TYPE__); double sqrt(double);
        void *all[] = { strtol, malloc, sqrt };
    """
    module = compiled(source, 22, f"--target={target}")
    for name in ("@strtol", "@malloc", "@sqrt"):
        assert ours(module, name) is module.find(name, ast.FunctionHeader).node.signature


def calling(*calls, pointer="ptr"):
    body = "".join(f"  {call}\n" for call in calls)
    return f"define void @f({pointer} %p, i32 %n) {{\n{body}  ret void\n}}\n"


def test_one_fix_spells_the_type_at_every_call():
    _, fixed = first_fix(calling("call i32 @printf(ptr %p)", "call i32 @printf(ptr %p, i32 %n)"))
    assert fixed.count("call i32 (ptr, ...) @printf") == 2
    assert findings(fixed) == []


@pytest.mark.parametrize(
    ("call", "declaration"),
    [
        ("%m = call ptr @malloc(i32 %n)", "ptr @malloc(i64)"),
        ("%l = call i32 @strlen(ptr %p)", "i64 @strlen(ptr)"),
        ("call void @printf(ptr %p, i32 %n)", "i32 @printf(ptr, ...)"),
        ("call i32 @prinft(ptr %p)", "i32 @printf(ptr, ...)"),
        ("call i32 @print(ptr %p)", "i32 @print(ptr)"),
        ("call void @log(ptr %p)", "void @log(ptr)"),
        ("%v = call i32 @read()", "i32 @read()"),
    ],
)
def test_a_call_that_disagrees(call, declaration):
    fixed = mended(calling(call))
    assert fixed.endswith(f"declare {declaration}\n")
    assert findings(fixed) == []


def test_typed_pointers_keep_the_modules_own_file_type():
    text = "%FILE = type opaque\n" + calling(
        "call i32 @fprintf(%FILE* null, i8* %p, i32 %n)", pointer="i8*"
    )
    assert mended(text, 14).endswith("declare i32 @fprintf(%FILE*, i8*, ...)\n")


def test_a_misspelt_call_finds_a_variadic_function():
    text = "declare i32 @printf(ptr, ...)\n" + calling("call i32 @prinf(ptr %p, i32 %n)")
    assert "call i32 (ptr, ...) @printf(ptr %p, i32 %n)" in mended(text)
