"""Drives the graph panel in VS Code."""

from playwright.sync_api import Locator

from tests.editors.vscode import VSCode


class GraphPanel:
    def __init__(self, vscode: VSCode, command: str) -> None:
        """Opens it with a command from the palette."""
        vscode.command(f"ll-lsp: {command}")
        self.page = vscode.page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.page.locator(".node").first.wait_for(state="attached")

    def texts(self, selector: str) -> list[str]:
        return self.page.locator(selector).all_text_contents()

    def row(self, text: str) -> Locator:
        return self.page.locator(".row", has_text=text).first

    def view(self) -> tuple[float, float, float]:
        """The scene's offset and scale."""
        x, y, scale = self.page.locator("#scene").evaluate(
            "scene => { const { e, f, a } = scene.getCTM(); return [e, f, a]; }"
        )
        return x, y, scale
