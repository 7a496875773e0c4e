/** A panel that shows a graph of whatever the cursor is in, or was in when it was pinned. */

import { posix } from "node:path";

import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";

import type { FromPage, Graph, Kind, PanelState, Position, Question, ToPage } from "./graph";
import { tokenColours } from "./graphColours";
import { page } from "./graphPage";

export type Ask = (uri: vscode.Uri, at: vscode.Position, what: Question) => Promise<Graph | null>;

const NO_VALUE = "Put the cursor on a value.";
const VIEWS: Record<Kind, { title: string; hint: string }> = {
  "control-flow": { title: "Control Flow", hint: "Put the cursor in a function." },
  calls: { title: "Calls", hint: "There are no functions here." },
  "forward-trace": { title: "Forward Trace", hint: NO_VALUE },
  "backward-trace": { title: "Backward Trace", hint: NO_VALUE },
};
const PAUSE_MS = 120;
const PATIENCE_MS = 500;

export class GraphPanel {
  private graph = notice("");
  /** The text and kind that the graph is of. */
  private drawn = "";
  /** The file and kind of the graph on the page. */
  private onPage = "";
  /** The last editor of IR that was used. */
  private editor: vscode.TextEditor | undefined;
  private hasMoved = false;
  /** Where a click in the graph has put the cursor, which does not move the anchor. */
  private jump: Promise<vscode.Location | undefined> | undefined;
  /** Whether the user has asked for something that is worth reading a closed file for. */
  private mayOpen = true;
  private timer: NodeJS.Timeout | undefined;
  private turn = 0;

  constructor(
    private readonly view: vscode.WebviewPanel,
    extension: vscode.Uri,
    private readonly ask: Ask,
    private readonly state: PanelState,
  ) {
    const listeners = vscode.Disposable.from(
      view.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      vscode.window.onDidChangeActiveTextEditor((active) => {
        this.follow(active);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.languageId === "llvm" && contentChanges.length > 0) {
          if (this.isSource(document.uri)) {
            state.anchor = contentChanges.reduce(shifted, position(state.anchor));
          }
          this.schedule();
        }
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (this.isSource(uri)) {
          this.schedule();
        }
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => this.isSource(uri))) {
          this.schedule();
        }
      }),
    );
    view.onDidDispose(() => {
      this.cancel();
      listeners.dispose();
    });
    const assets = vscode.Uri.joinPath(extension, "out", "webview");
    view.webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [assets],
    };
    view.webview.html = page(view.webview, assets);
  }

  get isPinned(): boolean {
    return this.state.pinned;
  }

  show(kind: Kind, editor: vscode.TextEditor): void {
    Object.assign(this.state, { kind, whole: false, unfolded: [] });
    [this.graph, this.drawn, this.jump] = [notice(""), "", undefined];
    this.view.title = VIEWS[kind].title;
    this.view.reveal(undefined, true);
    this.follow(editor);
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "theme":
        await this.post({ type: "colours", colours: await tokenColours(message.id) });
        return;
      case "save":
        await this.save(message.svg);
        return;
      case "jump":
        this.jump = this.goTo(message.to, message.uri ?? this.state.uri);
        break;
      case "switch":
        this.state[message.name] = !this.state[message.name];
        this.hasMoved ||= message.name === "pinned";
        this.mayOpen ||= message.name === "whole";
        break;
      case "unfolded":
        this.state.unfolded = message.functions;
        this.mayOpen = true;
        break;
      case "ready":
    }
    this.schedule();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor?.document.languageId === "llvm") {
      [this.editor, this.hasMoved] = [editor, true];
      this.schedule();
    }
  }

  private async goTo(to: Position, file: string): Promise<vscode.Location | undefined> {
    const [uri, selection] = [vscode.Uri.parse(file), new vscode.Range(position(to), position(to))];
    const editors = vscode.window.visibleTextEditors;
    const near = [file, this.state.uri].map((each) =>
      editors.find((e) => isFile(e.document.uri, each)),
    );
    const elsewhere = vscode.window.tabGroups.all.find(
      (g) => g.viewColumn !== this.view.viewColumn,
    );
    const viewColumn = (near.find(Boolean) ?? elsewhere)?.viewColumn ?? vscode.ViewColumn.Beside;
    const document = await opened(uri);
    if (!document) {
      void vscode.window.showWarningMessage(`${posix.basename(uri.path)} is no longer there.`);
      return undefined;
    }
    // A preview would take the place of the graph's own file, if that is one.
    await vscode.window.showTextDocument(document, { viewColumn, selection, preview: false });
    return new vscode.Location(uri, selection);
  }

  private async save(svg: string): Promise<void> {
    const source = vscode.Uri.parse(this.state.uri);
    const folder =
      source.scheme === "file"
        ? vscode.Uri.joinPath(source, "..")
        : vscode.workspace.workspaceFolders?.[0]?.uri;
    const name = `${posix.parse(source.path).name}-${this.state.kind}.svg`;
    const defaultUri = folder && vscode.Uri.joinPath(folder, name);
    const target = await vscode.window.showSaveDialog({ defaultUri, filters: { SVG: ["svg"] } });
    try {
      if (target) {
        await vscode.workspace.fs.writeFile(target, new TextEncoder().encode(svg));
      }
    } catch (error) {
      void vscode.window.showErrorMessage(`The graph was not saved: ${messageOf(error)}`);
    }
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
    const { turn, state } = this;
    const jumpedTo = await this.jump;
    if (turn !== this.turn) {
      return;
    }
    this.moveAnchor(jumpedTo);
    if (!this.view.visible) {
      return; // Its page is loaded anew when it is next shown, and says so.
    }
    const uri = vscode.Uri.parse(state.uri);
    const source = this.mayOpen ? await opened(uri) : openDocument(uri);
    let [graph, subject] = [this.graph, this.drawn];
    if (source?.languageId === "llvm") {
      const { kind, whole, unfolded } = state;
      subject = JSON.stringify([state.uri, source.version, kind]);
      if (this.onPage !== kind + state.uri) {
        this.timer = setTimeout(() => void this.showWaiting(uri), PATIENCE_MS);
      }
      try {
        // Between two functions or values, the last graph stays for as long as it is true.
        graph =
          (await this.ask(uri, position(state.anchor), { kind, whole, unfolded })) ??
          (subject === this.drawn ? graph : notice(VIEWS[kind].hint));
      } catch (error) {
        // The server is not given every document: an old version from git, for one.
        const isUnread = error instanceof ResponseError && error.code === ErrorCodes.InvalidParams;
        const text = isUnread ? "ll-lsp does not read this document." : messageOf(error);
        [graph, subject] = [notice(text), ""];
      }
    }
    // Closing or editing the file starts another turn, so what the server says to that is dropped.
    if (turn === this.turn) {
      clearTimeout(this.timer);
      [this.graph, this.drawn, this.mayOpen] = [graph, subject, false];
      this.onPage = state.kind + state.uri;
      const warning = source?.languageId === "llvm" ? "" : `${posix.basename(uri.path)} is closed.`;
      await this.post({ type: "graph", graph, state, warning, cursor: this.cursor() });
    }
  }

  /** A large file's graph takes a while, and the last one must not pass for it. */
  private async showWaiting(uri: vscode.Uri): Promise<void> {
    [this.graph, this.drawn, this.onPage] = [notice(""), "", ""];
    const warning = `Reading ${posix.basename(uri.path)}…`;
    await this.post({ type: "graph", graph: this.graph, state: this.state, warning });
  }

  /** The anchor is where the graph is asked for. */
  private moveAnchor(jumpedTo: vscode.Location | undefined): void {
    const { editor, state, hasMoved } = this;
    this.hasMoved = false;
    if (!editor || editor.document.isClosed || !hasMoved || state.pinned) {
      return;
    }
    const [uri, at] = [editor.document.uri.toString(), editor.selection.active];
    const isOnTrace =
      state.kind.endsWith("trace") &&
      this.graph.nodes.some(
        ({ extent, uri: linked }) =>
          isFile(editor.document.uri, linked ?? state.uri) &&
          extent.start.line <= at.line &&
          at.line <= extent.end.line,
      );
    if (!isOnTrace && !(jumpedTo?.uri.toString() === uri && jumpedTo.range.start.isEqual(at))) {
      Object.assign(state, { uri, anchor: at }, uri === state.uri ? {} : { unfolded: [] });
      this.jump = undefined;
    }
  }

  private cursor(): { line: number; uri?: string } | undefined {
    if (!this.editor) {
      return undefined;
    }
    const { document, selection } = this.editor;
    const node = this.graph.nodes.find(({ uri }) => isFile(document.uri, uri ?? this.state.uri));
    return node && { line: selection.active.line, uri: node.uri };
  }

  private isSource(uri: vscode.Uri): boolean {
    return uri.toString() === this.state.uri;
  }

  private async post(message: ToPage): Promise<void> {
    await this.view.webview.postMessage(message);
  }
}

function notice(note: string): Graph {
  return { title: "", nodes: [], edges: [], note };
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function position({ line, character }: Position): vscode.Position {
  return new vscode.Position(line, character);
}

/** The server may escape a path differently. */
function isFile(uri: vscode.Uri, other: string): boolean {
  return uri.toString() === vscode.Uri.parse(other).toString();
}

function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
}

/** Opening an untitled buffer that has been closed would make an empty one. */
async function opened(uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  return uri.scheme === "untitled"
    ? openDocument(uri)
    : vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
}

/** Where a place is after a change. One in the replaced text keeps its line if it can. */
function shifted(
  at: vscode.Position,
  change: vscode.TextDocumentContentChangeEvent,
): vscode.Position {
  const { start, end } = change.range;
  const lines = change.text.split("\n");
  const lastLine = start.line + lines.length - 1;
  if (at.isBefore(end)) {
    return at.with(Math.min(at.line, lastLine));
  }
  const lastColumn = (lines.length > 1 ? 0 : start.character) + (lines.at(-1)?.length ?? 0);
  return at.translate(lastLine - end.line, at.line === end.line ? lastColumn - end.character : 0);
}
