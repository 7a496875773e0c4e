"""Drives VS Code, as code-server serves it, with real keys in a headless Chromium."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Locator, Page, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.editors.editor import (
    TIMEOUT,
    Diagnostic,
    Position,
    eventually,
    private_environment,
    run,
    running,
)

QUIET_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.inlayHints.enabled": "off",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.editor.useModal": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_BRIEFLY = 10_000
"""Milliseconds, for what may never come and need not."""
_LINES = """() => {
  const shown = ".editor-group-container.active .editor-instance .monaco-editor";
  const editor = document.querySelector(shown);
  const parts = path => [...(editor?.querySelectorAll(`:scope > .overflow-guard > ${path}`) ?? [])];
  const rows = parts(".editor-scrollable > .lines-content > .view-lines > .view-line");
  const lines = [""];
  for (const number of parts(".margin .line-numbers")) {
    const row = rows.find(row => row.offsetTop === number.parentElement.offsetTop);
    lines[number.textContent - 1] = row?.textContent;
  }
  return Array.from(lines, line => line ?? "");
}"""
"""Pairs each row of text with the number in the margin beside it."""
SERVE = [
    *("--bind-addr", "127.0.0.1:0", "--auth", "none"),
    *("--disable-telemetry", "--disable-update-check", "--disable-proxy"),
]


def install_extension(code_server: Path, vsix: Path, home: Path) -> Path:
    """Gives the folder of extensions that has it."""
    environment = private_environment(home) | {"EXTENSIONS_GALLERY": "{}"}
    folder = home / "extensions"
    run(
        [*_launcher(code_server), "--extensions-dir", folder, "--install-extension", vsix],
        environment,
    )
    return folder


@contextmanager
def start_vscode(
    code_server: Path,
    chromium: Path,
    extensions: Path,
    home: Path,
    file: Path,
    *,
    settings: Mapping[str, object] | None = None,
    look: Mapping[str, object] | None = None,
    trusted: bool = True,
    search_path: str | None = None,
    size: tuple[int, int] = (1400, 900),
    scale: float = 1,
    language: str = "LLVM IR",
) -> Iterator["VSCode"]:
    """Opens `file` and its folder in a new profile, and waits until it is shown as `language`."""
    # With VSCODE_CLI, extensions get this PATH rather than a login shell's.
    environment = private_environment(home) | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    if search_path is not None:
        environment["PATH"] = search_path
    command = [*_launcher(code_server), "--user-data-dir", home / "data"]
    command += ["--extensions-dir", extensions]
    # A window on a server takes the paths of programs from that machine's settings alone.
    for scope, values in ("User", {**QUIET_SETTINGS, **(look or {})}), ("Machine", settings or {}):
        (home / "data" / scope).mkdir(parents=True, exist_ok=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(values))

    command += SERVE + ["--disable-workspace-trust"] * trusted
    log = home / "log"
    with running(command, environment, log), sync_playwright() as playwright:
        listening = eventually(lambda: re.findall(r"listening on http://(.*?)/", log.read_text()))
        browser = playwright.chromium.launch(executable_path=chromium, timeout=TIMEOUT * 1000)
        page = browser.new_page(
            viewport={"width": size[0], "height": size[1]},
            device_scale_factor=scale,
            permissions=["clipboard-read", "clipboard-write"],
        )
        page.set_default_timeout(TIMEOUT * 1000)
        payload = json.dumps([["openFile", f"vscode-remote://{listening[0]}{file}"]])
        page.goto(
            f"http://{listening[0]}/?{urlencode({'folder': file.parent, 'payload': payload})}"
        )
        try:
            editor = VSCode(page)
            editor.status("status.editor.mode").get_by_text(language).wait_for()
            yield editor
        finally:
            page.screenshot(path=home / "last.png")
            browser.close()


def _launcher(code_server: Path) -> Sequence[str | Path]:
    """conda-forge's wrapper takes any Node.js on PATH, and the extension host needs its own."""
    entry = code_server.parent.parent / "share/code-server/out/node/entry.js"
    return [code_server.with_name("node"), entry] if entry.exists() else [code_server]


class VSCode:
    def __init__(self, page: Page) -> None:
        self.page = page

    def status(self, identifier: str) -> Locator:
        return self.page.locator(f'.statusbar-item[id="{identifier}"]')

    def status_text(self, identifier: str = "ll-lsp.ll-lsp.status") -> str:
        return "".join(self.status(identifier).all_inner_texts()).strip()

    def configure(self, settings: Mapping[str, object]) -> None:
        """Replaces the machine's settings."""
        self._quick_open(">Open Remote Settings (JSON)", r".*Remote Settings \(JSON\).*")
        eventually(self.lines, lambda lines: "".join(lines).startswith("{"))
        self.page.keyboard.press("Control+A")
        self.paste(json.dumps(settings))
        self.page.locator(".tab.active.dirty").wait_for()
        self.save()
        self.close_saved("settings.json")
        self.page.locator(".tab.active", has_text=".ll").wait_for()

    def command(self, title: str) -> None:
        self._quick_open(f">{title}", re.escape(title))

    def _quick_open(self, query: str, entry: str) -> None:
        def is_listed() -> bool:
            """The list has the commands that were enabled as it opened. A window that has just
            started may not know yet that it is trusted."""
            self.page.keyboard.press("F1")
            self.page.locator(".quick-input-box input").fill(query)
            try:
                self._entry(entry).wait_for(timeout=_BRIEFLY)
            except PlaywrightTimeout:
                self.page.keyboard.press("Escape")
                return False
            return True

        eventually(is_listed)
        self.pick(entry)

    def pick(self, entry: str) -> None:
        """Chooses the entry of the open list that a regular expression matches."""
        self._entry(entry).click()

    def _entry(self, entry: str) -> Locator:
        label = re.compile(rf"^\s*{entry}\s*$")
        return self.page.locator(".quick-input-list .label-name", has_text=label).first

    def lines(self) -> list[str]:
        """The lines of the active editor, up to the last that it shows. Any above the screen are
        empty, so that a line keeps its index wherever the editor has scrolled to."""
        rows: list[str] = self.page.evaluate(_LINES)
        return [row.replace("\N{NO-BREAK SPACE}", " ") for row in rows]

    def shown_text(self, group: int | None = None) -> str:
        """What a group's editors show, or all, such as both sides of a diff, from the top down."""
        groups = self.page.locator(".editor-group-container")
        within = groups if group is None else groups.nth(group)
        rows: list[str] = within.locator(".editor-instance .view-line").evaluate_all(
            "rows => rows.sort((a, b) => a.offsetTop - b.offsetTop).map(row => row.textContent)"
        )
        return "\n".join(rows).replace("\N{NO-BREAK SPACE}", " ")

    def diagnostics(self) -> list[Diagnostic]:
        """The rows of the Problems panel."""
        panel = self.page.locator(".markers-panel")
        if not panel.is_visible():
            self.status("status.problems").click()
            # It takes the focus some time after it shows, and our commands need it in the editor.
            # It loses the focus again if the first row replaces its "no problems" meanwhile.
            panel.wait_for()
            with suppress(PlaywrightTimeout):
                self.page.locator(".markers-panel:focus-within").wait_for(timeout=_BRIEFLY)
            self.page.keyboard.press("Control+1")
            self.page.locator(".editor-group-container:focus-within").wait_for()
        rows = panel.locator(".marker-message-details-container").all_text_contents()
        lines = self.lines()
        found = []
        for row in rows:
            [(line, offset)] = re.findall(r"\[Ln (\d+), Col (\d+)\]", row)
            text = "".join(lines[int(line) - 1 : int(line)])
            before = text.encode("utf-16-le")[: 2 * (int(offset) - 1)].decode(
                "utf-16-le", "replace"
            )
            found.append(Diagnostic(Position(int(line), len(before) + 1), row))
        return found

    def move_to(self, position: Position) -> None:
        """VS Code counts columns in UTF-16, so the line must first be read from the screen."""
        line, length = position.line, position.column - 1

        def shown() -> str:
            return "".join(self.lines()[line - 1 : line])[:length]

        if len(before := shown()) < length:
            self.move_to(Position(line, 1))
            before = eventually(shown, lambda text: len(text) == length)
        offset = len(before.encode("utf-16-le")) // 2 + 1
        self._quick_open(f":{line}:{offset}", rf".*line {line}\b.*")
        eventually(self.cursor_line, lambda found: found == line)

    def cursor_line(self) -> int:
        """The status bar shows no position while a panel has the focus."""
        shown = eventually(lambda: self.status_text("status.editor.selection"))
        return int(re.findall(r"\d+", shown)[0])

    def show_hover(self) -> Locator:
        self.page.keyboard.press("Control+K")
        self.page.keyboard.press("Control+I")
        hover = self.page.locator(".editor-instance .monaco-hover:visible")
        hover.locator(".markdown-hover .monaco-tokenized-source").first.wait_for()
        return hover

    def hover(self) -> str:
        text = "\n".join(self.show_hover().locator(".markdown-hover").all_inner_texts())
        self.page.keyboard.press("Escape")
        return text.replace("\N{NO-BREAK SPACE}", " ")

    def go_to_definition(self) -> None:
        self.page.keyboard.press("F12")

    def show_fixes(self) -> Locator:
        menu = self.page.locator(".action-widget").first
        row = menu.locator(".monaco-list-row.action").first
        none = self.page.locator(".monaco-editor-overlaymessage:visible")

        def is_shown() -> bool:
            """VS Code also says that there are none when it has cancelled its own request."""
            self.page.keyboard.press("Control+.")
            row.or_(none).first.wait_for()
            if row.is_visible():
                return True
            self.page.keyboard.press("Escape")
            none.wait_for(state="hidden")
            return False

        eventually(is_shown)
        return menu

    def apply_preferred_fix(self) -> None:
        """The file must be saved beforehand."""
        self.show_fixes()
        self.page.keyboard.press("Enter")
        self.page.locator(".tab.active.dirty").wait_for()

    def type(self, text: str) -> None:
        self.page.keyboard.type(text)

    def paste(self, text: str) -> None:
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+V")

    def save(self) -> None:
        """It returns once saving has begun: the file may change later."""
        self.page.keyboard.press("Control+S")
        self.page.locator(".tab.active:not(.dirty)").wait_for()

    def close_saved(self, name: str) -> None:
        """A tab looks saved once saving has begun, and closing it before the end brings a question."""
        tab = self.page.locator(".tab", has_text=name)
        answer = self.page.locator(".monaco-dialog-box").get_by_role(
            "button", name="Save", exact=True
        )
        tab.click(button="middle")

        def is_closed() -> bool:
            if answer.is_visible():
                with suppress(PlaywrightTimeout):
                    answer.click(timeout=_BRIEFLY)
            return tab.count() == 0

        eventually(is_closed)
