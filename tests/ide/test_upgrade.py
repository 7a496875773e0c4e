import re
import subprocess

from ll_lsp.ide.actions.upgrade import actions, upgraded
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position, Range
from tests.fixture import codes, source
from tests.llvm_tools import llvm_as, tool

START = Range(Position(0, 0), Position(0, 0))


def check_upgrade(before, after):
    (action,) = actions(Document(source(before)), START)
    assert action.edits() == source(after)
    assert llvm_as(source(after)).accepted
    assert not list(actions(Document(source(after)), START))


def test_pointers_attributes_and_intrinsics_go_together():
    check_upgrade(
        """
        %node = type { %node*, i8 addrspace(1)* } ; i8* stays here
        declare void @llvm.prefetch.p0i8(i8* nocapture, i32, i32, i32)
        declare void @llvm.prefetch.p0i32(i32* nocapture, i32, i32, i32)
        define void @f(i8* %p, i32* %q, void (i8*)** %r) #0 {
          call void @llvm.prefetch.p0i8(i8* %p, i32 0, i32 0, i32 0)
          call void @llvm.prefetch.p0i32(i32* %q, i32 0, i32 0, i32 0)
          ret void
        }
        attributes #0 = { argmemonly nounwind readonly }
        """,
        """
        %node = type { ptr, ptr addrspace(1) } ; i8* stays here
        declare void @llvm.prefetch.p0(ptr captures(none), i32, i32, i32)
        define void @f(ptr %p, ptr %q, ptr %r) #0 {
          call void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 0)
          call void @llvm.prefetch.p0(ptr %q, i32 0, i32 0, i32 0)
          ret void
        }
        attributes #0 = { memory(argmem: read) nounwind }
        """,
    )


def test_pointees_that_matter_are_written_out():
    check_upgrade(
        """
        define void @f({ i8* }* byval %s, i32* %p) {
          call void asm "", "=*m,r"(i32* %p, i32* %p)
          ret void
        }
        """,
        """
        define void @f(ptr byval({ ptr }) %s, ptr %p) {
          call void asm "", "=*m,r"(ptr elementtype(i32) %p, ptr %p)
          ret void
        }
        """,
    )


def test_words_stay_apart():
    check_upgrade("@g = global{}*null\n", "@g = global ptr null\n")


def test_pointers_stay_where_only_old_releases_read_the_rest():
    text = "@g = global i8* null\n@h = global i8 udiv (i8 1, i8 1)\n"
    assert upgraded(text) == text


def test_nothing_is_offered_for_an_old_pinned_release():
    assert not list(actions(Document("declare void @f(i8*)", 14), START))


def test_what_clang_14_writes_becomes_what_llvm_22_reads_it_as():
    program = """
        struct big { long parts[8]; struct big *next; };
        struct big copy(struct big *from) { struct big local = *from; return local; }
        long sum(struct big b, long (*f)(struct big *)) { struct big c = b; return f(&c); }
    """
    command = [tool("clang", 14), "-O1", "-S", "-emit-llvm", "-xc", "-", "-o", "-"]
    old = subprocess.run(command, input=program, text=True, capture_output=True, check=True).stdout
    new = upgraded(old)
    assert not {"typed-pointers", "outdated-attribute"} & set(codes(new, hints=True))
    assert printed(new) == printed(old)


def printed(text):
    command = [tool("opt"), "-S", "-passes=strip-dead-prototypes", "-"]
    done = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    return sorted(re.sub(r"#\d+", "#", done.stdout).split("\n"))
