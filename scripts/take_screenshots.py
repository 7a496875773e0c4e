#!/usr/bin/env python3
"""Takes the documentation's screenshots in VS Code, with a freshly packaged extension.

Needs the editors and the clang that `scripts/test` installs.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from package_vscode import ROOT, package

from ll_lsp.llvm import DEFAULT
from tests.editors.editor import Position, eventually
from tests.editors.graph_panel import GraphPanel
from tests.editors.programs import find_program
from tests.editors.vscode import VSCode, install_extension, start_vscode

EXAMPLE = ROOT / "examples" / "lost-fastcc.ll"
THEMES = {"light": "Default Light Modern", "dark": "Default Dark Modern"}
SIZE = (1040, 640)
TOUR_SIZE = (1100, 600)
SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.fontFamily": "DejaVu Sans Mono",
    "editor.occurrencesHighlight": "off",
    "editor.scrollBeyondLastLine": False,
    "editor.stickyScroll.enabled": False,
    "window.commandCenter": False,
    "workbench.activityBar.location": "hidden",
}
PREVIEW_SIZE = (1040, 400)
SCALE = """define i32 @scale(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %value = load i32, ptr %slot
  %twice = add i32 %value, %value
  %result = mul i32 %twice, 4
  ret i32 %result
}
"""
READING_SIZE = (1300, 420)
CART = """#include <vector>

namespace shop {
struct Cart {
  std::vector<int> prices;
  int total() const;
};

int discounted(int price);

int Cart::total() const {
  int sum = 0;
  for (int price : prices)
    sum += discounted(price);
  return sum;
}
}
"""
SHOP = """#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

struct Cart {
  std::vector<int> prices;
  std::map<int, int> counts;
  void add(int price) { prices.push_back(price), counts[price]++; }
  void sort() { std::sort(prices.begin(), prices.end(), [](int a, int b) { return a > b; }); }
  void print() { for (int price : prices) printf("%d\\n", price); }
};

int main() {
  Cart cart;
  cart.add(3), cart.sort(), cart.print();
}
"""
SHOW_HOVER = {"key": "F4", "command": "editor.action.showHover"}
"""VS Code's own key for this does nothing while the menu of fixes is open."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images")
    parser.add_argument("--tour", action="store_true", help="only those of features.md")
    parser.add_argument("--reading", action="store_true", help="only those of the reading aids")
    arguments = parser.parse_args()
    out = arguments.out
    programs = find_program("code-server"), find_program("chromium")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        vsix = scratch / "ll-lsp.vsix"
        package(vsix)
        installed = install_extension(programs[0], vsix, scratch / "installed")
        (scratch / "examples").mkdir()
        file = Path(shutil.copy(EXAMPLE, scratch / "examples"))
        loop = Path(shutil.copy(EXAMPLE.with_name("find-loop.ll"), file.parent))
        look = SETTINGS | {"workbench.colorTheme": THEMES["light"]}
        compiled(file.with_name("shop.cpp"), SHOP)
        cart = compiled(file.with_name("cart.cpp"), CART, "-g", "-O1", "-fdebug-compilation-dir=.")
        plain = look | {"editor.codeLens": False}
        with start_vscode(
            *programs, installed, scratch / "reading", cart, look=plain, size=READING_SIZE
        ) as vscode:
            photograph_reading(vscode, cart, out)
        if arguments.reading:
            return
        with start_vscode(
            *programs, installed, scratch / "tour", loop, look=look, size=TOUR_SIZE
        ) as vscode:
            photograph_tour(vscode, out)
        scale = file.with_name("scale.ll")
        scale.write_text(SCALE, encoding="utf-8")
        with start_vscode(
            *programs,
            installed,
            scratch / "preview",
            scale,
            look=plain,
            size=PREVIEW_SIZE,
            scale=2,
        ) as vscode:
            photograph_preview(vscode, out / "preview.png")
        for name, theme in () if arguments.tour else THEMES.items():
            look = SETTINGS | {"workbench.colorTheme": theme}
            profile = scratch / name / "data" / "User"
            profile.mkdir(parents=True)
            (profile / "keybindings.json").write_text(json.dumps([SHOW_HOVER]))
            with start_vscode(
                *programs, installed, scratch / name, file, look=look, size=SIZE, scale=2
            ) as vscode:
                image = out / f"quick-fix-{name}.png"
                photograph(vscode, image)
                print(image)


def photograph(vscode: VSCode, image: Path) -> None:
    """The first diagnostic, with its message and its fixes open."""
    page = vscode.page
    vscode.command("View: Toggle Primary Side Bar Visibility")
    page.locator(".squiggly-warning").first.wait_for()
    eventually(lambda: vscode.status_text().startswith("LLVM"))
    page.keyboard.press("Control+1")
    page.keyboard.press("Alt+F8")
    page.locator(".marker-widget").wait_for()
    page.keyboard.press("Escape")
    vscode.show_fixes()
    page.keyboard.press(SHOW_HOVER["key"])
    page.locator(".monaco-hover:visible .marker").wait_for()
    page.locator(".monaco-hover:visible .monaco-tokenized-source").first.wait_for()
    page.locator(".monaco-hover:visible", has_text="Quick Fix").wait_for()
    top = page.locator(".part.editor").evaluate("part => part.getBoundingClientRect().top")
    page.screenshot(path=image, clip={"x": 0, "y": top, "width": SIZE[0], "height": SIZE[1] - top})


def compiled(source: Path, text: str, *flags: str) -> Path:
    source.write_text(text, encoding="utf-8")
    command = [f"clang-{DEFAULT}", *flags, "-S", "-emit-llvm", source.name]
    subprocess.run(command, cwd=source.parent, check=True)
    return source.with_suffix(".ll")


def photograph_reading(vscode: VSCode, file: Path, out: Path) -> None:
    page, groups = vscode.page, vscode.page.locator(".editor-group-container")
    lines = file.read_text(encoding="utf-8").split("\n")
    call = next(number for number, line in enumerate(lines, 1) if "call noundef" in line)

    def take(name: str, lit_group: int) -> None:
        groups.nth(lit_group).locator(".view-overlays [class*=DecorationType]").first.wait_for()
        groups.first.locator(".view-line [class*=DecorationType]").first.wait_for()
        page.locator(".part.editor").screenshot(path=out / f"{name}.png")
        print(out / f"{name}.png")

    vscode.command("View: Toggle Primary Side Bar Visibility")
    eventually(lambda: vscode.status_text().startswith("LLVM"))
    vscode.command("ll-lsp: Toggle Dimming of Metadata")
    vscode.move_to(Position(call, 1))
    vscode.command("ll-lsp: Open Reading View")
    groups.nth(1).locator(".view-line", has_text="shop::discounted").first.wait_for()
    take("reading-view", 0)
    vscode.command("View: Close Editor")
    vscode.command("ll-lsp: Open Source Beside")
    groups.nth(1).locator(".view-line", has_text="discounted").first.click()
    vscode.move_to(Position(CART[: CART.index("sum +=")].count("\n") + 1, 1))
    take("source-beside", 0)


def photograph_preview(vscode: VSCode, image: Path) -> None:
    page = vscode.page
    vscode.command("View: Toggle Primary Side Bar Visibility")
    eventually(lambda: vscode.status_text().startswith("LLVM"))
    vscode.command("ll-lsp: Run Passes…")
    page.get_by_placeholder("A pipeline").fill("sroa,instcomb")
    vscode.pick("sroa,instcombine")
    page.locator(".view-line", has_text="shl").wait_for()
    top = page.locator(".part.editor").evaluate("part => part.getBoundingClientRect().top")
    page.screenshot(path=image, clip={"x": 0, "y": top, "width": PREVIEW_SIZE[0], "height": 215})
    print(image)


def photograph_tour(vscode: VSCode, out: Path) -> None:
    page = vscode.page

    def take(name: str) -> None:
        page.locator(".part.editor").screenshot(path=out / f"{name}.png")
        print(out / f"{name}.png")

    def switch_to(name: str) -> None:
        page.locator(".tab", has_text="find-loop.ll").click()
        page.keyboard.press("F1")
        page.locator(".quick-input-box input").fill(name)
        vscode.pick(name)
        page.locator(".tab.active", has_text=name).wait_for()
        eventually(lambda: vscode.status_text().startswith("LLVM"))

    vscode.command("View: Toggle Primary Side Bar Visibility")
    page.locator(".squiggly-error").first.wait_for()
    vscode.move_to(Position(11, 3))
    panel = GraphPanel(vscode, "Show Control Flow Graph")
    panel.page.locator("#fit").click()
    take("control-flow")

    switch_to("shop.ll")
    vscode.command("ll-lsp: Show Call Graph")
    panel.row("Cart::sort").click()
    panel.page.locator(".node.current").wait_for()
    page.mouse.move(0, 0)
    take("call-graph")

    switch_to(EXAMPLE.name)
    page.locator(".squiggly-warning").first.wait_for()
    vscode.move_to(Position(16, 4))
    vscode.command("ll-lsp: Show Where This Value Goes")
    panel.row("passed to").wait_for()
    panel.page.locator("#fit").click()
    take("trace")

    page.locator(".tab.active", has_text="Forward Trace").click(button="middle")
    vscode.move_to(Position(17, 20))
    vscode.show_hover()
    page.locator(".monaco-hover:visible", has_text="Quick Fix").wait_for()
    take("hover")


if __name__ == "__main__":
    main()
