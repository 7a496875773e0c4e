"""Drives the graph panel in VS Code."""

from pathlib import Path

from playwright.sync_api import Locator

from tests.editors.editor import eventually
from tests.editors.vscode import VSCode


class GraphPanel:
    def __init__(self, vscode: VSCode, command: str) -> None:
        """Opens it with a command from the palette."""
        vscode.command(f"ll-lsp: {command}")
        self.window = vscode.page
        self.page = vscode.page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.page.locator(".node").first.wait_for(state="attached")

    def texts(self, selector: str) -> list[str]:
        return self.page.locator(selector).all_text_contents()

    def row(self, text: str) -> Locator:
        return self.page.locator(".row", has_text=text).first

    def switch_on(self, name: str) -> None:
        self.page.locator(f"#{name}").click()
        self.page.locator(f"#{name}[aria-pressed=true]").wait_for()

    def save(self, offered: Path) -> Path:
        """Accepts the path that the dialog offers."""
        self.page.locator("#save").click()
        field = self.window.locator(".quick-input-box input")
        eventually(field.input_value, lambda text: text == str(offered))
        self.window.locator(".quick-input-widget .monaco-button", has_text="OK").click()
        eventually(lambda: offered.exists() and offered.read_text("utf-8").endswith("</svg>\n"))
        return offered

    def view(self) -> tuple[float, float, float]:
        """The scene's offset and scale."""
        x, y, scale = self.page.locator("#scene").evaluate(
            "scene => { const { e, f, a } = scene.getCTM(); return [e, f, a]; }"
        )
        return x, y, scale
