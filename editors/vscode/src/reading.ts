/** The reading view's commands, and the lines that match the cursor's in the other editors. */

import * as vscode from "vscode";

import { dimming } from "./dimming";
import type { Server } from "./server";

interface Location {
  uri: string;
  range: { start: { line: number; character: number } };
}

/** What the server answers to `ll-lsp.matchLines`. */
interface Matches {
  lines: number[][];
  original?: Location;
  source?: Location | null;
  missing?: string | null;
}

const IS_ON = "matchesLines";

export function readingCommands(server: Server, memory: vscode.Memento): vscode.Disposable {
  const lit = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
  });
  let latest = new vscode.CancellationTokenSource();

  async function light(editor: vscode.TextEditor | undefined, scrolls: boolean): Promise<void> {
    latest.cancel();
    const { token } = (latest = new vscode.CancellationTokenSource());
    const visible = vscode.window.visibleTextEditors;
    const others = editor && memory.get<boolean>(IS_ON, true) ? visible.filter((it) => mayMatch(editor, it)) : [];
    const among = others.map(({ document }) => document.uri.toString());
    // It fails if the text changes or the server is down, and then nothing is lit.
    const matches =
      editor && among.length > 0
        ? await server.execute<Matches>("matchLines", { ...placeIn(editor), among }, token).catch(() => null)
        : null;
    for (const other of token.isCancellationRequested ? [] : visible) {
      const lines = matches?.lines[others.indexOf(other)] ?? [];
      const ranges = lines.filter((line) => line < other.document.lineCount).map(wholeLine);
      other.setDecorations(lit, ranges);
      if (scrolls) {
        revealNearest(other, ranges);
      }
    }
  }

  function register(name: string, run: (editor: vscode.TextEditor) => Promise<unknown>) {
    return vscode.commands.registerTextEditorCommand(`ll-lsp.reading.${name}`, (editor) => {
      run(editor).catch((error: unknown) =>
        vscode.window.showErrorMessage(`ll-lsp: ${(error as Error).message}`),
      );
    });
  }

  return vscode.Disposable.from(
    lit,
    dimming(server, memory),
    register("open", (editor) => server.execute("showReadingView", placeIn(editor))),
    register("back", async (editor) => {
      const { original } = await server.execute<Matches>("matchLines", placeIn(editor));
      await (original && show(original, vscode.ViewColumn.Active, false));
    }),
    register("source", async (editor) => {
      const { source, missing } = await server.execute<Matches>("matchLines", placeIn(editor));
      if (!source) {
        throw new Error(
          missing
            ? `the source file ${inert(missing)} is not here. The setting ll-lsp.sourceMap can say where it is.`
            : "put the cursor on a line that has a source location in its !dbg.",
        );
      }
      // Its column would scroll a narrow editor sideways.
      source.range.start.character = 0;
      await show(source, vscode.ViewColumn.Beside, true);
      await light(editor, true);
    }),
    vscode.commands.registerCommand("ll-lsp.reading.match", async () => {
      await memory.update(IS_ON, !memory.get<boolean>(IS_ON, true));
      await light(vscode.window.activeTextEditor, true);
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => light(editor, false)),
    vscode.window.onDidChangeTextEditorSelection(async ({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) {
        await light(textEditor, true);
      }
    }),
  );
}

function placeIn({ document, selection }: vscode.TextEditor): object {
  const { line, character } = selection.active;
  return { uri: document.uri.toString(), position: { line, character } };
}

/** Two editors of one document scroll by themselves, and so do the sides of a diff. */
function mayMatch(one: vscode.TextEditor, other: vscode.TextEditor): boolean {
  const both = [one, other];
  return (
    one.document !== other.document &&
    both.some(({ document }) => document.languageId === "llvm") &&
    both.every(({ viewColumn }) => viewColumn !== undefined)
  );
}

function wholeLine(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** Scrolls only if none of the lines is on the screen. */
function revealNearest(editor: vscode.TextEditor, ranges: vscode.Range[]): void {
  const isOnScreen = ({ start: { line } }: vscode.Range): boolean =>
    editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line);
  if (ranges.length > 0 && !ranges.some(isOnScreen)) {
    const top = editor.visibleRanges[0]?.start.line ?? 0;
    const distance = ({ start }: vscode.Range): number => Math.abs(start.line - top);
    const nearest = ranges.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    editor.revealRange(nearest, vscode.TextEditorRevealType.InCenter);
  }
}

/** In the group that has it open, if one has. */
async function show(location: Location, otherwise: vscode.ViewColumn, preserveFocus: boolean) {
  const uri = vscode.Uri.parse(location.uri);
  const { line, character } = location.range.start;
  const isIt = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
  const group = vscode.window.tabGroups.all.find(({ isActive, tabs }) => !isActive && tabs.some(isIt));
  const selection = new vscode.Range(line, character, line, character);
  const viewColumn = group?.viewColumn ?? otherwise;
  await vscode.window.showTextDocument(uri, { viewColumn, selection, preserveFocus, preview: false });
}

/** A notification makes a link, even to a command, of `[text](target)`. */
function inert(text: string): string {
  return text.replaceAll("](", "] (");
}
