import json
import shlex
import sys
import zipfile

import pytest

from tests.editors.editor import eventually, run
from tests.editors.samples import CLEAN, LOST_CONVENTION, position_of
from tests.editors.vscode import install_extension, start_vscode

pytestmark = pytest.mark.editor


@pytest.fixture
def recorder(tmp_path):
    """A program that notes each of its starts in `.starts`, then becomes this Python."""
    program = tmp_path / "recorder"
    starts = program.with_suffix(".starts")
    starts.touch()
    program.write_text(
        f'#!/bin/sh\necho "$*" >> {shlex.quote(str(starts))}\nexec {shlex.quote(sys.executable)} "$@"\n'
    )
    program.chmod(0o755)
    return program


def starts_of(recorder):
    return recorder.with_suffix(".starts").read_text().splitlines()


def wait_for_status(vscode, expected):
    eventually(vscode.status_text, lambda text: text == expected)


def wait_for_notification(vscode, text):
    vscode.page.locator(".notification-list-item-message", has_text=text).first.wait_for()


def test_the_bundle_is_portable_and_needs_nothing_installed(vsix, tmp_path):
    with zipfile.ZipFile(vsix) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    assert [name for name in names if name.endswith((".so", ".pyd", ".pyc", ".ts"))] == []
    assert "vscode-languageclient" in (tmp_path / "extension/ThirdPartyNotices.txt").read_text()
    (tmp_path / "clean.ll").write_text(CLEAN, encoding="utf-8")
    check = ["check", "--format", "json", tmp_path / "clean.ll"]
    assert (
        json.loads(run([sys.executable, "-I", "-S", tmp_path / "extension/server", *check])) == []
    )


def test_settings_apply_without_a_restart_and_unset_ones_leave_the_file_in_charge(
    open_in_vscode, workspace, recorder
):
    (workspace / "ll-lsp.toml").write_text("llvm-version = 19\n")
    program = {"ll-lsp.server.command": [str(recorder), "-m", "ll_lsp"]}
    vscode = open_in_vscode(LOST_CONVENTION, settings=program)
    wait_for_status(vscode, "LLVM 19")
    eventually(vscode.diagnostics)

    vscode.configure(program | {"ll-lsp.llvmVersion": 17, "ll-lsp.select": ["redefinition"]})
    wait_for_status(vscode, "LLVM 17")
    eventually(vscode.diagnostics, lambda found: not found)

    vscode.configure(program)
    wait_for_status(vscode, "LLVM 19")
    eventually(vscode.diagnostics)

    (workspace / "ll-lsp.toml").write_text("llvm-version = 20\n")
    wait_for_status(vscode, "LLVM 20")
    assert len(starts_of(recorder)) == 1
    assert vscode.page.locator(".notification-list-item", has_text="ll-lsp").count() == 0


def test_a_lens_lists_the_callers(open_in_vscode):
    vscode = open_in_vscode(CLEAN)
    vscode.page.locator(".codelens-decoration a", has_text="1 caller").click()
    call = vscode.page.locator(".reference-zone-widget .referenceMatch").first
    assert "@double(i32 %count)" in call.inner_text()


def test_restart_and_show_log(open_in_vscode, recorder):
    vscode = open_in_vscode(
        LOST_CONVENTION, settings={"ll-lsp.server.command": [str(recorder), "-m", "ll_lsp"]}
    )
    [before] = eventually(vscode.diagnostics)
    vscode.command("ll-lsp: Restart Server")
    eventually(lambda: len(starts_of(recorder)) == 2)
    eventually(vscode.status_text, lambda text: text.startswith("LLVM"))
    assert eventually(vscode.diagnostics) == [before]

    vscode.command("ll-lsp: Show Log")
    vscode.page.locator(".output-view .view-line", has_text="Starting").first.wait_for()


def test_ir_pasted_in_an_untitled_buffer_is_checked(open_in_vscode):
    vscode = open_in_vscode(CLEAN)
    vscode.command("File: New Untitled Text File")
    eventually(lambda: vscode.status_text("status.editor.mode") == "Plain Text")
    vscode.paste("; ModuleID = 'pasted'\n" + LOST_CONVENTION)
    [warning] = eventually(vscode.diagnostics)
    assert "fastcc" in warning.message
    wait_for_status(vscode, "LLVM 22 (auto)")


def test_says_what_to_do_without_python_and_recovers(open_in_vscode, program, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    (programs / "python3").symlink_to(program("false"))
    vscode = open_in_vscode(LOST_CONVENTION, search_path=str(programs))
    wait_for_notification(vscode, "needs Python 3.11 or later")

    vscode.configure({"ll-lsp.server.command": [str(tmp_path / "no-such-server")]})
    wait_for_notification(vscode, "The ll-lsp server did not start")

    vscode.configure({"ll-lsp.server.python": sys.executable})
    [warning] = eventually(vscode.diagnostics)
    assert "fastcc" in warning.message


def test_a_workspace_chooses_no_program_until_it_is_trusted(open_in_vscode, workspace, recorder):
    (workspace / ".vscode").mkdir()
    settings = {
        "ll-lsp.server.command": ["../recorder", "-m", "ll_lsp"],
        "ll-lsp.server.python": str(recorder),
    }
    (workspace / ".vscode/settings.json").write_text(json.dumps(settings))
    vscode = open_in_vscode(LOST_CONVENTION, trusted=False)
    eventually(vscode.diagnostics)
    assert starts_of(recorder) == []

    vscode.command("Workspaces: Manage Workspace Trust")
    vscode.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
    assert eventually(lambda: starts_of(recorder))[0] == "-m ll_lsp"


def test_indentation_words_comments_and_snippets(open_in_vscode):
    indented = [
        "define void @f(i32 %a.b) {",
        "entry:",
        "  switch i32 %a.b, label %exit [",
        "    i32 0, label %exit",
        "  ]",
        "exit: ; {",
        "  ret void",
        "}",
        "",
    ]
    vscode = open_in_vscode("\n".join(line.strip() for line in indented))

    def reindent():
        vscode.command("Reindent Lines")
        return vscode.lines()

    # VS Code loads a language's settings and rules some time after it shows the file.
    vscode.status("status.editor.indentation").get_by_text("Spaces: 2").wait_for()
    eventually(reindent, lambda lines: lines == indented)

    vscode.move_to(position_of("b)", indented[0]))
    vscode.page.keyboard.press("Control+D")
    vscode.paste("%whole")
    eventually(vscode.lines, lambda lines: lines[0] == "define void @f(i32 %whole) {")

    vscode.page.keyboard.press("Control+End")
    vscode.command("Snippets: Insert Snippet")
    vscode.pick("declare")
    eventually(vscode.lines, lambda lines: lines[-1] != "")
    vscode.page.keyboard.press("Control+/")
    lines = eventually(vscode.lines, lambda lines: lines[-1].startswith(";"))
    assert lines[-1] == "; declare void @name(ptr)"


def test_a_file_that_was_open_before_the_extension_came_gets_the_settings_of_ir(
    program, vsix, workspace, tmp_path
):
    file, installed = workspace / "module.ll", tmp_path / "installed"
    file.write_text("declare void @a.b()\n")
    programs = program("code-server"), program("chromium"), installed / "extensions"
    with start_vscode(*programs, tmp_path / "home", file, language="Plain Text") as vscode:
        indentation = vscode.status("status.editor.indentation")
        indentation.get_by_text("Spaces: 4").wait_for()
        install_extension(program("code-server"), vsix, installed)
        vscode.status("status.editor.mode").get_by_text("LLVM IR").wait_for()
        indentation.get_by_text("Spaces: 2").wait_for()
        vscode.move_to(position_of("b(", file.read_text()))
        vscode.page.keyboard.press("Control+D")
        vscode.paste("@whole")
        eventually(vscode.lines, lambda lines: lines[0] == "declare void @whole()")


def test_semantic_tokens_add_to_the_grammar_and_spare_its_directives(open_in_vscode):
    vscode = open_in_vscode(
        "; CHECK: prose\n%pair = type { i8, i8 }\ndefine void @f(%pair %value) {\n  ret void\n}\n"
    )

    def colour(text):
        spans = vscode.page.locator(".editor-instance .view-line > span > span")
        return spans.evaluate_all(
            """(spans, text) => spans.filter(span => span.textContent.includes(text))
                                     .map(span => getComputedStyle(span).color)""",
            text,
        )

    # The grammar takes the second `%pair` for a value. Only the server knows that it is a type.
    eventually(lambda: len(set(colour("%pair"))) == 1 and colour("%pair")[:1] != colour("%value"))
    eventually(lambda: colour("CHECK:") != colour("prose"))
