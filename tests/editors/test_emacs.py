import shutil
import sys

import pytest

from tests.editors.editor import Position, eventually, run
from tests.editors.emacs import PACKAGE, quote
from tests.editors.samples import CLEAN, LAYOUT, LOST_CONVENTION, TWO_FAULTS

pytestmark = pytest.mark.editor

NO_SERVER = "(setq ll-lsp-auto-start nil)"


def test_byte_compiles_without_warnings(program, tmp_path):
    copy = shutil.copy(PACKAGE, tmp_path)
    strict = "(setq byte-compile-error-on-warn t)"
    run([program("emacs"), "-Q", "--batch", "--eval", strict, "-f", "batch-byte-compile", copy])
    assert (tmp_path / "ll-lsp.elc").exists()


def test_passes_checkdoc(program):
    check = f"""
        (progn
          (require 'checkdoc)
          (find-file {quote(PACKAGE)})
          (let ((checkdoc-create-error-function (lambda (text &rest _) (princ text) (terpri) nil)))
            (checkdoc-current-buffer t)))"""
    assert run([program("emacs"), "-Q", "--batch", "--eval", check]) == ""


def test_indents_as_llvm_prints(open_in_emacs):
    shifted = "".join(
        line if line.startswith((";", "\n")) else "     " + line.lstrip()
        for line in LAYOUT.splitlines(keepends=True)
    )
    emacs = open_in_emacs(shifted, init=NO_SERVER)
    emacs.run("(indent-region (point-min) (point-max))")
    assert emacs.value("(buffer-string)") == LAYOUT


def test_indents_and_comments_while_typing(open_in_emacs):
    emacs = open_in_emacs("", init=NO_SERVER)
    emacs.type("define void @f() {\nentry:\nret void\n}\n")
    emacs.move_to(Position(3, 1))
    emacs.press("C-x C-;")
    assert emacs.value("(buffer-string)") == "define void @f() {\nentry:\n  ; ret void\n}\n"


def test_colours_each_kind_of_word(open_in_emacs):
    expected = {
        "RUN:": "preprocessor",
        "opt -S": "comment",
        "%struct.pair": "type",
        "private": "builtin",
        ";\\5C": "string",
        "declare": "keyword",
        "may throw": "function-name",
        "@choose(i32": "function-name",
        ".b)": "variable-name",
        "entry:": "constant",
        'first case":': "constant",
        "switch": "keyword",
        "i32 42": "type",
        "42": "number",
    }
    emacs = open_in_emacs(LAYOUT, init=NO_SERVER)
    emacs.run("(font-lock-ensure)")
    faces = {
        word: emacs.value(f"(get-text-property {LAYOUT.index(word) + 1} 'face)")
        for word in expected
    }
    assert faces == {word: f"font-lock-{face}-face" for word, face in expected.items()}


def test_imenu_lists_the_module(open_in_emacs):
    emacs = open_in_emacs(LAYOUT, init=NO_SERVER)
    emacs.run("(require 'imenu)")
    names = emacs.value(
        "(seq-filter #'stringp (flatten-tree (funcall imenu-create-index-function)))"
    )
    assert set(names) == {
        *("@choose", "Types", "%struct.pair", "Globals", "@text"),
        *("Declarations", "@personality", '@"may throw"'),
    }


def test_serves_llvm_mode_where_that_is_installed(open_in_emacs):
    other_mode = r"""
        (define-derived-mode llvm-mode prog-mode "LLVM")
        (add-to-list 'auto-mode-alist '("\\.ll\\'" . llvm-mode))"""
    emacs = open_in_emacs(LOST_CONVENTION, init=other_mode)
    [warning] = eventually(emacs.diagnostics)
    assert "fastcc" in warning.message
    assert emacs.value("major-mode") == "llvm-mode"


def test_takes_a_command_and_settings(open_in_emacs):
    init = f"""
        (setq ll-lsp-command '({quote(sys.executable)} "-m" "ll_lsp"))
        (setq-default eglot-workspace-configuration '(:ll-lsp (:ignore ["convention-mismatch"])))"""
    emacs = open_in_emacs(TWO_FAULTS, init=init)
    [error] = eventually(emacs.diagnostics)
    assert "%places" in error.message


def test_says_what_to_do_without_a_server(open_in_emacs):
    emacs = open_in_emacs(CLEAN, init='(setq ll-lsp-command \'("no-such-server"))')
    messages = emacs.value("(with-current-buffer (messages-buffer) (buffer-string))")
    assert "Cannot find no-such-server: install it" in messages
