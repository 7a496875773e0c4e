from tests.fixture import check_fix
from tests.rules.metadata.verdicts import ACCEPTED, REJECTED, check_verdict, each


def with_flags(case):
    flags = case.split("\n")
    names = ", ".join(f"!{number}" for number in range(len(flags)))
    nodes = "".join(f"!{number} = !{{{flag}}}\n" for number, flag in enumerate(flags))
    return f"@v = global i8 0\ndeclare void @f()\n!llvm.module.flags = !{{{names}}}\n{nodes}"


@each(
    "case",
    """
    i32 1, !"a"
    !"a", !"a", i32 1
    i32 9, !"a", i32 1
    i32 1, i32 1, i32 1
    i32 7, !"a", !"b"
    i32 8, !"a", i32 -1
    i32 5, !"a", i32 1
    i32 3, !"a", i32 1
    i32 3, !"a", !{i32 1, i32 1}
    i32 3, !"a", !{!"b", i32 1}
    i32 3, !"a", !{!"b", i32 1} ;; i32 1, !"b", i32 2
    i32 3, !"a", !{!"b", i32 1} ;; i32 1, !"b", i64 1
    i32 1, !"a", i32 1 ;; i32 2, !"a", i32 1
    i32 1, !"wchar_size", !"a"
    i32 1, !"SemanticInterposition", float 1.0
    i32 6, !"Linker Options", !{}
    i32 5, !"CG Profile", !{!"a"}
    i32 5, !"CG Profile", !{!{i8* @v, null, i64 1}}
    i32 5, !"CG Profile", !{!{null, null, !"a"}}
    i32 1, !"aarch64-elf-pauthabi-platform", i32 1
    """,
)
def test_invalid_flags(case):
    check_verdict(with_flags(case), REJECTED, "invalid-module-metadata")


@each(
    "case",
    """
    i32 8, !"a", i32 0 ;; i64 7, !"b", i32 -1 ;; i32 6, !"c", !{}
    i32 3, !"a", !{!"a", !{i32 1}} ;; i32 1, !"a", !{i32 1}
    i32 5, !"CG Profile", !{!{void ()* @f, null, i64 1}}
    i32 1, !"aarch64-elf-pauthabi-platform", i32 1 ;; i32 1, !"aarch64-elf-pauthabi-version", i32 1
    """,
)
def test_valid_flags(case):
    check_verdict(with_flags(case), ACCEPTED)


@each(
    "text",
    """
    !llvm.ident = !{!0} ;; !0 = !{!"a", !"b"}
    !llvm.ident = !{} ;; !llvm.ident = !{!0} ;; !0 = !{i32 1}
    !llvm.commandline = !{!0} ;; !0 = !{}
    !llvm.errno.tbaa = !{}
    !llvm.errno.tbaa = !{!0} ;; !0 = !{!"int", !{!"root"}}
    """,
)
def test_invalid_lists(text):
    check_verdict(text, REJECTED, "invalid-module-metadata")


def test_a_repeated_flag_is_taken_off_the_list():
    nodes = '\n!0 = !{i32 1, !"a", i32 1}'
    check_fix("!llvm.module.flags = !{!0, <|>!0}" + nodes, "!llvm.module.flags = !{!0}" + nodes)
