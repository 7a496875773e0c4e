/** Dims in a file what its reading view leaves out. Only the lines near the screen are asked for. */

import * as vscode from "vscode";

import type { Server } from "./server";

interface Place {
  line: number;
  character: number;
}

const IS_ON = "dimsNoise";
/** Lines beyond the screen, so that scrolling a little shows nothing undimmed. */
const MARGIN = 60;

export function dimming(server: Server, memory: vscode.Memento): vscode.Disposable {
  const faint = vscode.window.createTextEditorDecorationType({
    opacity: "0.35",
    dark: { opacity: "0.5" },
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  /** The editors with a request under way, and whether another is to follow it. */
  const busy = new Map<vscode.TextEditor, boolean>();
  const isOn = (): boolean => memory.get<boolean>(IS_ON, false);

  async function noiseIn({ document, visibleRanges }: vscode.TextEditor): Promise<vscode.Range[]> {
    const found = await Promise.all(
      visibleRanges.map(({ start, end }, index) => {
        // Between two of them is a fold, which may be long.
        const first = Math.max(start.line - (index === 0 ? MARGIN : 0), 0);
        const last = end.line + (index === visibleRanges.length - 1 ? MARGIN : 0);
        const range = { start: { line: first, character: 0 }, end: { line: last + 1, character: 0 } };
        const uri = document.uri.toString();
        return server.execute<{ start: Place; end: Place }[]>("findNoise", { uri, range });
      }),
    );
    return found
      .flat()
      .map(({ start, end }) => new vscode.Range(start.line, start.character, end.line, end.character));
  }

  async function refresh(editor: vscode.TextEditor): Promise<void> {
    if (!isOn() || editor.document.languageId !== "llvm") {
      editor.setDecorations(faint, []);
      return;
    }
    if (busy.has(editor)) {
      busy.set(editor, true);
      return;
    }
    busy.set(editor, false);
    const version = editor.document.version;
    // It fails if the text changes or the server is down. The next check then asks again.
    const ranges = await noiseIn(editor).catch(() => []);
    if (isOn() && version === editor.document.version) {
      editor.setDecorations(faint, ranges);
    }
    const again = busy.get(editor);
    busy.delete(editor);
    if (again) {
      await refresh(editor);
    }
  }

  function refreshAll(uri?: vscode.Uri): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (uri === undefined || editor.document.uri === uri) {
        void refresh(editor);
      }
    }
  }

  return vscode.Disposable.from(
    faint,
    vscode.commands.registerCommand("ll-lsp.reading.dim", async () => {
      await memory.update(IS_ON, !isOn());
      refreshAll();
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => {
      refreshAll();
    }),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => refresh(textEditor)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      refreshAll(document.uri);
    }),
    server.onDidCheck(() => {
      refreshAll();
    }),
  );
}
