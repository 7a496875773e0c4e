"""The graphs in each real editor."""

import re
from xml.etree import ElementTree

import pytest

from tests.editors.editor import Position, eventually
from tests.editors.graph_panel import GraphPanel
from tests.graph_samples import HTML, LOOP, SORTING, many_blocks

pytestmark = pytest.mark.editor

NEXT, RETURN, IN_RELAY = Position(14, 3), Position(20, 11), Position(4, 3)


def test_the_panel_follows_the_cursor_and_edits(open_in_vscode):
    vscode = open_in_vscode(LOOP)
    eventually(vscode.status_text, lambda text: text.startswith("LLVM"))
    vscode.move_to(NEXT)
    panel = GraphPanel(vscode, "Show Control Flow Graph")
    assert panel.texts(".heading text") == ["%entry", f'%"{HTML}"', "%exit"]
    assert panel.page.locator("img").count() == 0
    assert panel.texts(".edge.back text") == ["true"]
    assert panel.texts(".row.error text") == ["ret i32 %missing"]
    assert panel.texts(".row.current text") == ["%next = add i32 %i, 1"]
    is_blocked = """body => new Promise(resolve => {
        document.addEventListener("securitypolicyviolation", () => resolve(true));
        const script = document.createElement("script");
        script.textContent = "document.body.dataset.ran = 1";
        body.append(script);
        if (body.dataset.ran) resolve(false);
    })"""
    assert panel.page.locator("body").evaluate(is_blocked)

    body = panel.page.locator("body")
    body.evaluate("body => addEventListener('focus', () => body.dataset.focused = 1, true)")
    panel.row("ret i32").click()
    eventually(vscode.cursor_line, lambda line: line == RETURN.line)
    assert body.get_attribute("data-focused") is None, "the editor should keep the focus"
    eventually(lambda: panel.texts(".row.current text") == ["ret i32 %missing"])
    vscode.move_to(RETURN)
    vscode.page.keyboard.press("Shift+End")
    vscode.type("7")
    eventually(lambda: panel.texts(".row.current text") == ["ret i32 7"])
    assert panel.texts(".error") == []

    vscode.move_to(IN_RELAY)
    eventually(lambda: panel.texts("#title") == ["Control flow of @relay"])
    vscode.command("ll-lsp: Show Call Graph")
    eventually(lambda: panel.texts(".heading text") == ["@sink", "@relay", "@count"])

    vscode.move_to(NEXT)
    vscode.command("ll-lsp: Show Where This Value Comes From")
    eventually(lambda: panel.texts("#title") == ["Where %next can come from"])
    vscode.command("ll-lsp: Show Where This Value Goes")
    panel.row("passed to @sink").click()
    eventually(lambda: "call void @sink(i32 %value)" in panel.texts(".row.current text"))
    eventually(vscode.cursor_line, lambda line: line == IN_RELAY.line)
    assert panel.texts("#title") == ["Where %next can go"]
    vscode.move_to(Position(19, 25))  # Another value, on one of the trace's lines.
    eventually(lambda: "call void @relay(i32 %next)" in panel.texts(".row.current text"))
    vscode.move_to(Position(3, 33))
    eventually(lambda: panel.texts(".row.current text"), lambda rows: "define" in str(rows))
    assert panel.texts("#title") == ["Where %next can go"]
    vscode.move_to(Position(15, 3))
    eventually(lambda: panel.texts("#title") == ["Where %more can go"])


def test_a_pinned_graph_opens_folds_and_outlives_its_file_and_window(open_in_vscode, workspace):
    (workspace / "ll-lsp.toml").write_text('linked = [["*.ll"]]\n')
    (workspace / "io.ll").write_text("\n\ndefine void @puts() {\n  ret void\n}\n")
    vscode = open_in_vscode(SORTING, look={"window.restoreWindows": "preserve"})
    eventually(vscode.status_text, lambda text: text.startswith("LLVM"))
    panel, page = GraphPanel(vscode, "Show Call Graph"), vscode.page
    panel.row("std::sort").click()
    eventually(lambda: panel.texts("#note")[0].startswith("4 of 8 functions."))

    panel.row("@puts in io.ll").click()
    page.locator(".tab.active", has_text="io.ll").wait_for()
    eventually(lambda: panel.texts(".row.current text") == ["@puts in io.ll"])
    eventually(vscode.cursor_line, lambda line: line == 3)
    assert panel.texts("#title") == ["Calls around @main"]

    panel.switch_on("pinned")
    panel.row("std::sort").click()
    eventually(lambda: panel.texts(".row.current text") == ["std::sort"])
    page.keyboard.press("Control+Home")
    vscode.paste("declare void @new()\n" * 9)
    eventually(lambda: panel.texts("#note")[0].startswith("4 of 9 functions."))
    vscode.save()
    assert panel.texts("#title") == ["Calls around @main"]

    drawn = panel.texts(".row text")
    vscode.close_saved("module.ll")
    eventually(lambda: panel.texts("#note")[0].startswith("module.ll is closed."))
    assert panel.texts(".row text") == drawn
    panel.row("@main").click()
    eventually(lambda: panel.texts(".row.current text") == ["@main"])

    with page.expect_navigation():
        vscode.command("Developer: Reload Window")
    panel.page.locator("#pinned[aria-pressed=true]").wait_for()
    eventually(lambda: panel.texts(".row text") == drawn)
    panel.switch_on("whole")
    assert panel.texts("#title") == ["Calls in the module"]

    page.locator(".tab", has_text="module.ll").click()
    eventually(vscode.status_text, lambda text: text.startswith("LLVM"))
    vscode.command("ll-lsp: Show Control Flow Graph")
    page.locator(".tab", has_text="Control Flow").wait_for()
    assert page.locator(".tab", has_text="Calls").count() == 1


def test_a_hundred_blocks_pan_zoom_and_take_the_theme(open_in_vscode, workspace, tmp_path):
    vscode = open_in_vscode(many_blocks(25), look={"workbench.colorTheme": "Monokai"})
    eventually(vscode.status_text, lambda text: text.startswith("LLVM"))
    panel, page = GraphPanel(vscode, "Show Control Flow Graph"), vscode.page
    assert (len(panel.texts(".node")), len(panel.texts(".edge.back"))) == (102, 25)
    canvas = panel.page.locator("#canvas").bounding_box()

    def is_in_view(locator):
        box = locator.bounding_box()
        return canvas["y"] <= box["y"] <= canvas["y"] + canvas["height"] - box["height"]

    page.keyboard.press("Control+End")
    page.keyboard.press("ArrowUp")
    eventually(lambda: is_in_view(panel.row("ret void")))
    assert not is_in_view(panel.row("br label %head0"))
    page.screenshot(path=tmp_path / "near.png")

    x, y, scale = panel.view()
    page.mouse.move(canvas["x"] + 20, canvas["y"] + 20)
    page.mouse.down()
    page.mouse.move(canvas["x"] + 50, canvas["y"] + 120, steps=3)
    page.mouse.up()
    eventually(panel.view, lambda view: view == pytest.approx((x + 30, y + 100, scale), abs=1))
    page.mouse.wheel(0, 400)
    eventually(panel.view, lambda view: view[2] < scale)
    page.screenshot(path=tmp_path / "far.png")
    panel.page.locator("#fit").click()
    eventually(lambda: is_in_view(panel.page.locator("#scene")))
    whole = panel.page.locator("#scene").bounding_box()
    assert whole["width"] < whole["height"] / 5, "loops in a row should not drift sideways"
    edge = panel.page.locator(".edge path").first
    effect = edge.evaluate("path => getComputedStyle(path).vectorEffect")
    assert effect == "non-scaling-stroke", "edges should stay visible from afar"

    assert len(panel.texts(".loop")) == 25
    panel.page.locator("#search").fill("%V7 ")
    eventually(lambda: panel.texts("#matches") == ["1 of 2"])
    panel.page.locator("#search").press("Enter")
    eventually(lambda: panel.texts(".chosen text") == ["%odd7 = trunc i32 %v7 to i1"])
    assert is_in_view(panel.page.locator(".chosen"))

    def colour(locator, name):
        return locator.first.evaluate(f"element => getComputedStyle(element).{name}")

    def has_the_editors_colours():
        word = page.locator(".view-line span span", has_text=re.compile(r"^\s*ret\s*$"))
        return colour(panel.page.locator(".token-keyword"), "fill") == colour(word, "color")

    eventually(has_the_editors_colours)
    svg = ElementTree.parse(panel.save(workspace / "module-control-flow.svg"))
    word = next(each for each in svg.iter() if each.text == "trunc")
    assert word.get("fill") == colour(panel.page.locator(".token-keyword"), "fill").replace(" ", "")
    assert not any({"class", "style"} & each.attrib.keys() for each in svg.iter())
    panel.switch_on("compact")
    eventually(lambda: panel.texts(".match text") == ["%head7"])
    assert len(panel.texts(".row")) == 102

    def text_brightness():
        text = panel.page.locator(".row text").first
        return int(re.findall(r"\d+", text.evaluate("text => getComputedStyle(text).fill"))[0])

    assert text_brightness() > 128
    page.locator(".editor-instance .view-lines").first.click(position={"x": 5, "y": 5}, force=True)
    vscode.command("Preferences: Toggle between Light/Dark Themes")
    eventually(text_brightness, lambda brightness: brightness < 128)
    panel.page.locator("#compact").click()
    eventually(has_the_editors_colours)


def test_neovim_shows_a_graph_as_text(open_in_neovim):
    neovim = open_in_neovim(LOOP)
    eventually(neovim.diagnostics)
    neovim.move_to(NEXT)
    for arguments, filetype, expected in (
        ("", "dot", 'n1 -> n2 [label="false"]'),
        ("mermaid calls", "mermaid", "n2 --> n1"),
        ("calls", "dot", "rankdir=LR"),
    ):
        neovim.press(f":LlLspGraph {arguments}<CR>")
        eventually(lambda: neovim.lua("return vim.bo.filetype"), filetype.__eq__)
        assert f"  {expected}" in neovim.lua('return vim.fn.getline(1, "$")')
        neovim.press(":quit<CR>")
    neovim.press(":LlLspGraph pie<CR>")
    assert "pie is not one of control-flow" in neovim.lua('return vim.fn.execute("messages")')


def test_emacs_shows_a_graph_as_text(open_in_emacs):
    emacs = open_in_emacs(LOOP)
    eventually(emacs.diagnostics)
    emacs.move_to(NEXT)
    shown = '(with-current-buffer "*ll-lsp graph*" (buffer-string))'
    emacs.press("M-x ll-lsp-graph RET RET")
    assert 'n1 -> n2 [label="false"]' in emacs.value(shown)
    emacs.press("C-u M-x ll-lsp-graph RET calls RET")
    assert "n2 --> n1" in emacs.value(shown)
