"""Checking one file on several cores gives what checking it on one does."""

import re

import pytest

from ll_lsp.checking.registry import checks_for
from ll_lsp.cli import large_file
from ll_lsp.model.document import Document
from ll_lsp.store import read_ahead
from ll_lsp.syntax import chunks
from ll_lsp.workspace import checker
from ll_lsp.workspace.report import entry_of
from tests.cli.command import ll_lsp, write
from tests.compilers import clang

CHANGES = {
    "a slip in two functions": ("ret i64 %", "ret i64 %gone"),
    "a typed pointer in a body only": ("store i32 0, ptr", "store i32 0, i32*"),
    "an old constant in a body only": (
        "ret i64 %",
        "%old = add i64 zext (i8 1 to i64), 1\n  ret i64 %",
    ),
    "an entity hidden in a body": ("\n}\n", "\n} @main = global i8 0\n"),
    "missing metadata": ("!dbg !", "!dbg !9999"),
    "a node defined twice": ("\n!llvm.ident", "\n!150 = !{}\n!llvm.ident"),
}


def entries(document, found):
    return [entry_of("big.ll", document.buffer, diagnostic) for diagnostic in found]


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_workers_find_what_one_process_does(change, monkeypatch):
    text = clang("tokens.c", "-O0", "-g").replace(*change, 4)
    whole = Document(text)
    expected = entries(whole, checker.check(whole))
    monkeypatch.setattr(chunks, "_TARGET_SIZE", 700)
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 3000)
    skimmed = Document(text)
    assert expected
    assert large_file.is_worthwhile(skimmed, cores=3)
    assert (
        large_file.check(skimmed, checks_for(None), lambda found: entries(skimmed, found), cores=3)
        == expected
    )


@pytest.mark.parametrize(
    ("names", "shown"), [(["a.ll"], r"Checked \d+%"), (["a.ll", "b.ll"], "Checked 1 of 2 files")]
)
def test_a_terminal_is_shown_progress_which_is_then_erased(names, shown, tmp_path):
    write(tmp_path, dict.fromkeys(names, clang("tokens.c", "-O0", "-g")))
    prelude = (
        "import os; from ll_lsp.cli import terminal; from ll_lsp.store import read_ahead\n"
        "os.sched_getaffinity = lambda _: {0, 1}; read_ahead.MAX_HELD_TEXT = 3000\n"
        "terminal._is_capable = lambda _: True; terminal.SECONDS_BETWEEN_UPDATES = 0"
    )
    progress, _, rest = ll_lsp("check", tmp_path, prelude=prelude).err.rpartition("\r\x1b[K")
    assert re.search(f"\r{shown}", progress)
    assert rest.startswith(f"Checked {len(names)} file")
