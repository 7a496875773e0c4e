"""Passes that drop a bundle or an attribute which LLVM relies on and does not check."""

import pytest

from tests.llvm_tools import tool
from tests.passes.support import blame, clang_log, dumps, printed

CLEANUP = """
    ; ModuleID = 'a'
    declare void @work()

    declare i32 @__CxxFrameHandler3(...)

    define void @f() personality ptr @__CxxFrameHandler3 {
      invoke void @work() to label %done unwind label %cleanup

    cleanup:
      %pad = cleanuppad within none []
      call void @work() [ "funclet"(token %pad) ]
      cleanupret from %pad unwind to caller

    done:
      ret void
    }
"""
MARKED = """
    ; ModuleID = 'a'
    ; Function Attrs: nounwind WORD
    declare void @sync() #0

    ; Function Attrs: WORD
    define void @f() #1 {
      call void @sync() #1
      ret void
    }

    attributes #0 = { nounwind WORD }
    attributes #1 = { WORD }
"""


def test_a_dropped_bundle():
    after = CLEANUP.replace(' [ "funclet"(token %pad) ]', "")
    text = dumps("At Start", CLEANUP, "After BadPass on [module]", after)
    assert blame(text) == [("BadPass", "@f", "funclet-mismatch")]


@pytest.mark.parametrize("word", ["convergent", "returns_twice"])
@pytest.mark.parametrize(
    ("name", "old"), [("@sync", "Attrs: nounwind WORD"), ("@f", "Attrs: WORD")]
)
def test_a_dropped_attribute(word, name, old):
    after = MARKED.replace(old, "Attrs: nounwind").replace("WORD", word)
    text = dumps("At Start", MARKED.replace("WORD", word), "After BadPass on [module]", after)
    assert blame(text) == [("BadPass", name, "missing-attribute")]


@pytest.mark.parametrize("mode", ["-print-changed", "-print-after-all"])
def test_llvm_infers_that_a_function_is_not_convergent(mode):
    module = """
        declare void @sync() convergent
        define void @f() convergent {
          br i1 false, label %never, label %done
        never:
          call void @sync()
          br label %done
        done:
          ret void
        }
    """
    text = printed([tool("opt", 22), "-O2", "-disable-output", mode], module)
    assert "convergent" not in text.rpartition("define void @f")[0].rpartition("Attrs:")[2]
    assert blame(text) == []


def test_a_barrier_that_is_added_after_the_inference():
    after = MARKED.replace("Attrs: WORD", "Attrs: nounwind").replace("WORD", "convergent")
    before = MARKED.replace("call void @sync() #1", "fence seq_cst").replace("WORD", "convergent")
    assert blame(dumps("At Start", before, "After OpenMPOptPass on [module]", after)) == []


def test_funclets_down_to_machine_code():
    flags = ("--target=x86_64-pc-windows-msvc", "-fstack-protector-all")
    text = clang_log(22, "handlers.c", *flags)
    assert '"funclet"' in text
    assert blame(text) == []
