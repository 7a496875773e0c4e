"""The signatures of the C library's common functions, as clang declares them."""

import re
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.llvm import types
from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.llvm.types import FunctionType, IntType, Type

_PROTOTYPES = {
    "int (format ...)": "printf",
    "int (handle format ...)": "fprintf",
    "int (bytes format ...)": "sprintf",
    "int (bytes size format ...)": "snprintf",
    "int (int format ...)": "dprintf __printf_chk",
    "int (strings format ...)": "asprintf",
    "int (handle int format ...)": "__fprintf_chk",
    "int (bytes int size format ...)": "__sprintf_chk",
    "int (bytes size int size format ...)": "__snprintf_chk",
    "int (string ...)": "scanf",
    "int (handle string ...)": "fscanf",
    "int (string string ...)": "sscanf",
    "int (string int ...)": "open",
    "int ()": "getchar rand",
    "int (int)": "putchar abs close toupper tolower isalpha isdigit isalnum isspace isupper "
    "islower isprint ispunct sleep",
    "int (string)": "puts atoi system remove unlink chdir rmdir unsetenv",
    "int (handle)": "fclose fflush fgetc getc feof ferror",
    "int (int handle)": "fputc putc ungetc",
    "int (string handle)": "fputs stat lstat",
    "int (string strings)": "execv execvp",
    "int (handle long int)": "fseek",
    "int (string string)": "strcmp strcasecmp strcoll rename",
    "int (string int)": "access",
    "int (string string int)": "setenv",
    "int (bytes bytes size)": "strncmp memcmp",
    "long (handle)": "ftell",
    "long (long)": "labs",
    "long (string)": "atol",
    "long (string strings int)": "strtol strtoul",
    "longlong (longlong)": "llabs",
    "longlong (string)": "atoll",
    "longlong (string strings int)": "strtoll strtoull",
    "size (string)": "strlen",
    "size (string string)": "strspn strcspn",
    "size (bytes size size handle)": "fread fwrite",
    "size (int bytes size)": "read write",
    "void ()": "abort",
    "void (int)": "exit _Exit srand",
    "void (bytes)": "free",
    "void (string)": "perror",
    "void (bytes size size handle)": "qsort",
    "bytes (size)": "malloc",
    "bytes (size size)": "calloc aligned_alloc",
    "bytes (bytes size)": "realloc",
    "bytes (int)": "strerror",
    "bytes (string)": "getenv strdup",
    "bytes (string int)": "strchr strrchr dlopen",
    "bytes (bytes string)": "strcpy stpcpy strcat strtok dlsym",
    "bytes (string string)": "strstr strpbrk",
    "bytes (bytes bytes size)": "memcpy memmove strncpy strncat",
    "bytes (bytes int size)": "memset memchr",
    "bytes (bytes int handle)": "fgets",
    "handle (string string)": "fopen popen",
    "handle (string)": "opendir",
    "handle (int string)": "fdopen",
    "double (string)": "atof",
    "double (string strings)": "strtod",
    "float (string strings)": "strtof",
    "double (double)": "sqrt cbrt sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 "
    "log10 fabs floor ceil round trunc",
    "double (double double)": "pow atan2 fmod fmin fmax hypot",
    "float (float)": "sqrtf sinf cosf tanf expf logf fabsf floorf ceilf roundf",
    "float (float float)": "powf atan2f fmodf fminf fmaxf",
}
"""A `string` is read up to its zero byte, and a `format` is such a string for `printf`. `bytes` is
any other `char *` or `void *`, `strings` is `char **`, and a `handle` points to something whose
type each module names for itself, such as `FILE`."""
_RETURNING_TWICE = (
    "setjmp _setjmp sigsetjmp __sigsetjmp _setjmp3 _setjmpex __intrinsic_setjmp "
    "__intrinsic_setjmpex savectx getcontext vfork"
)
RETURNS_TWICE = frozenset(f"@{name}" for name in _RETURNING_TWICE.split())
CONVERSION = lazy.regex(
    r"%[-+ #0']*(\*|[0-9]*)(?:\.(\*|[0-9]*))?(hh|ll|[hljztL]|)([diouxXcfFeEgGaAspnm%])|%"
)
"""One conversion of a `printf` format: its width, precision, length and letter."""
UNINITIALISED_ALLOCATORS = frozenset(
    {"@malloc", "@aligned_alloc", "@_Znwm", "@_Znam", "@_Znwj", "@_Znaj"}
)
"""With C++'s `new` and `new[]`."""
MALLOC_ALIGNMENT = 16
"""The most that any common C library gives every block."""
_WITHOUT_LIBRARY = ("spir", "amdgcn", "r600", "nvptx", "dxil", "bpf")
_NARROW_INT = ("avr", "msp430")
_NARROW_LONG = lazy.regex(r"-(?:windows(?!-cygnus)|win32|mingw|uefi)")


class Prototype(NamedTuple):
    result: str
    parameters: tuple[str, ...]
    variadic: bool


def _parse(text: str) -> Prototype:
    result, *parameters = re.findall(r"\w+", text)
    return Prototype(result, tuple(parameters), "..." in text)


PROTOTYPES = {
    f"@{name}": _parse(text) for text, names in _PROTOTYPES.items() for name in names.split()
}
FORMAT_POSITIONS = {
    name: prototype.parameters.index("format")
    for name, prototype in PROTOTYPES.items()
    if "format" in prototype.parameters
}
STRING_POSITIONS = {
    name: positions
    for name, prototype in PROTOTYPES.items()
    if (positions := [i for i, p in enumerate(prototype.parameters) if p in ("string", "format")])
}


def signature(
    name: str, triple: str, layout: DataLayout, typed_pointers: bool
) -> FunctionType | None:
    """None for a name that is not in the table, or a target that has no C library."""
    prototype = PROTOTYPES.get(name)
    if prototype is None or triple.startswith(_WITHOUT_LIBRARY):
        return None
    bytes_ = types.PointerType(0, types.I8) if typed_pointers else types.PTR
    known: dict[str, Type] = {
        "void": types.VOID,
        "int": types.I16 if triple.startswith(_NARROW_INT) else types.I32,
        "long": long_type(triple, layout),
        "longlong": types.I64,
        "size": size_type(layout),
        "float": types.FLOAT,
        "double": types.FLOAT if triple.startswith("avr") else types.DOUBLE,
        "strings": types.PointerType(0, bytes_) if typed_pointers else types.PTR,
    }
    parameters = tuple(known.get(kind, bytes_) for kind in prototype.parameters)
    return FunctionType(known.get(prototype.result, bytes_), parameters, prototype.variadic)


def size_type(layout: DataLayout) -> IntType:
    return IntType(layout.pointer(0).bits)


def long_type(triple: str, layout: DataLayout) -> IntType:
    return types.I32 if _NARROW_LONG.search(triple) else IntType(max(size_type(layout).bits, 32))
