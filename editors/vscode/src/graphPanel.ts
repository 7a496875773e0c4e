/** The panel that shows a graph of whatever the cursor is in. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import type { FromPage, Graph, Kind, ToPage } from "./graph";

type Ask = (uri: vscode.Uri, at: vscode.Position, kind: Kind) => Promise<Graph | null>;

const NO_VALUE = "Put the cursor on a value.";
const VIEWS: Record<Kind, { command: string; title: string; hint: string }> = {
  "control-flow": {
    command: "ll-lsp.showControlFlow",
    title: "Control Flow",
    hint: "Put the cursor in a function.",
  },
  calls: { command: "ll-lsp.showCallGraph", title: "Calls", hint: "There are no functions here." },
  "forward-trace": { command: "ll-lsp.showForwardTrace", title: "Forward Trace", hint: NO_VALUE },
  "backward-trace": { command: "ll-lsp.showBackwardTrace", title: "Backward Trace", hint: NO_VALUE },
};
const PAUSE_MS = 120;

export function graphCommands(extension: vscode.Uri, ask: Ask): vscode.Disposable {
  let panel: GraphPanel | undefined;
  const commands = (Object.keys(VIEWS) as Kind[]).map((kind) =>
    vscode.commands.registerTextEditorCommand(VIEWS[kind].command, (editor) => {
      panel ??= new GraphPanel(extension, ask, editor, () => (panel = undefined));
      panel.show(kind, editor);
    }),
  );
  return vscode.Disposable.from(...commands, { dispose: () => panel?.close() });
}

class GraphPanel {
  private readonly panel: vscode.WebviewPanel;
  private kind: Kind = "control-flow";
  /** Where the graph is asked for. A click in the graph moves the cursor, but not this. */
  private anchor: vscode.Position;
  private jumpedTo: vscode.Position | undefined;
  /** The text and kind that the page's graph is of. */
  private drawn = "";
  private timer: NodeJS.Timeout | undefined;
  private turn = 0;

  constructor(
    extension: vscode.Uri,
    private readonly ask: Ask,
    private editor: vscode.TextEditor,
    onClose: () => void,
  ) {
    this.anchor = editor.selection.active;
    const assets = vscode.Uri.joinPath(extension, "out", "webview");
    this.panel = vscode.window.createWebviewPanel(
      "ll-lsp.graph",
      "Graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets] },
    );
    const listeners = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: FromPage) => {
        if (message.type === "jump") {
          void this.jump(new vscode.Position(message.to.line, message.to.character), message.uri);
        } else {
          this.drawn = "";
          this.schedule();
        }
      }),
      vscode.window.onDidChangeActiveTextEditor((active) => {
        this.follow(active);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.editor.document && contentChanges.length > 0) {
          this.jumpedTo = undefined;
          this.follow(this.editor);
        }
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => uri.toString() === this.editor.document.uri.toString())) {
          this.schedule();
        }
      }),
    );
    this.panel.onDidDispose(() => {
      this.cancel();
      listeners.dispose();
      onClose();
    });
    this.panel.webview.html = page(this.panel.webview, assets);
  }

  show(kind: Kind, editor: vscode.TextEditor): void {
    this.kind = kind;
    this.jumpedTo = undefined;
    this.panel.title = VIEWS[kind].title;
    this.panel.reveal(undefined, true);
    this.follow(editor);
  }

  close(): void {
    this.panel.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor?.document.languageId !== "llvm") {
      return;
    }
    const cursor = editor.selection.active;
    if (editor.document !== this.editor.document || !this.jumpedTo?.isEqual(cursor)) {
      this.anchor = cursor;
      this.jumpedTo = undefined;
    }
    this.editor = editor;
    this.schedule();
  }

  private async jump(to: vscode.Position, uri?: string): Promise<void> {
    const { document, viewColumn } = this.editor;
    const selection = new vscode.Range(to, to);
    if (uri) {
      // The graph then follows the cursor, into the linked file.
      await vscode.window.showTextDocument(vscode.Uri.parse(uri), { viewColumn, selection });
      return;
    }
    this.jumpedTo = to;
    await vscode.window.showTextDocument(document, { viewColumn, selection });
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.turn++;
  }

  private schedule(): void {
    this.cancel();
    this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
  }

  private async refresh(): Promise<void> {
    if (!this.panel.visible) {
      return; // Its page is loaded anew when it is next shown, and says so.
    }
    const { turn, kind } = this;
    const { uri, version } = this.editor.document;
    const subject = JSON.stringify([uri.toString(), version, kind]);
    let graph: Graph | undefined;
    try {
      // Between two functions or values, the last graph stays for as long as it is true.
      graph =
        (await this.ask(uri, this.anchor, kind)) ??
        (subject === this.drawn ? undefined : notice(VIEWS[kind].hint));
    } catch (error) {
      graph = notice(error instanceof Error ? error.message : String(error));
    }
    if (turn === this.turn) {
      this.drawn = subject;
      const message: ToPage = { graph, line: this.editor.selection.active.line };
      await this.panel.webview.postMessage(message);
    }
  }
}

function notice(note: string): Graph {
  return { title: "", nodes: [], edges: [], note };
}

/** No text of the user's is in it: the script gets graphs as messages. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`,
    `style-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset("page.css")}">
</head>
<body>
  <header>
    <h1 id="title"></h1>
    <button id="out" aria-label="Zoom out">−</button>
    <button id="in" aria-label="Zoom in">+</button>
    <button id="fit">Fit</button>
  </header>
  <p id="note" role="status"></p>
  <svg id="canvas" tabindex="0" aria-labelledby="title">
    <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8"
      markerUnits="userSpaceOnUse" orient="auto-start-reverse"><path d="M0 0L8 4L0 8z"/></marker>
    <g id="scene"></g>
  </svg>
  <script type="module" nonce="${nonce}" src="${asset("page.js")}"></script>
</body>
</html>`;
}
