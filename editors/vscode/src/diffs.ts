/** Comparisons in the side-by-side diff editor. The server renumbers the old side to fit the new. */

import * as vscode from "vscode";

import type { Server } from "./server";

const SCHEME = "ll-lsp-diff";
const FORGOTTEN = "; This comparison is from an earlier session. Run its command again.\n";

/** The answer to `ll-lsp.compare`. */
interface Comparison {
  title: string;
  old: string;
  /** Absent if it is the document itself. */
  new?: string;
}

const texts = new Map<string, string>();

export function diffCommands(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.query) ?? FORGOTTEN,
    }),
    vscode.window.tabGroups.onDidChangeTabs(forgetClosed),
    vscode.commands.registerTextEditorCommand("ll-lsp.diffWithGit", ({ document }) => {
      void show(server, document.uri, {});
    }),
    vscode.commands.registerTextEditorCommand("ll-lsp.diffWithFile", ({ document }) => {
      void compareWithFile(server, document.uri);
    }),
  );
}

/** Stands in for the server's `ll-lsp.diffWithPrevious`, which would open a unified diff. */
export function diffWithPrevious(server: Server, [uri, line]: unknown[]): Promise<void> {
  return show(server, vscode.Uri.parse(String(uri)), { line });
}

async function compareWithFile(server: Server, uri: vscode.Uri): Promise<void> {
  const chosen = await vscode.window.showOpenDialog({
    title: "Compare with the older version in",
    openLabel: "Compare",
    defaultUri: uri.scheme === "file" ? vscode.Uri.joinPath(uri, "..") : undefined,
  });
  if (chosen?.[0] !== undefined) {
    await show(server, uri, { old: chosen[0].toString() });
  }
}

async function show(server: Server, uri: vscode.Uri, against: object): Promise<void> {
  try {
    const found = await server.execute<Comparison>("compare", { uri: uri.toString(), ...against });
    const right = found.new === undefined ? uri : held(found.new, "after.ll");
    // A preview would take the place of a log that was opened with one click.
    const options = { preview: false };
    const left = held(found.old, "before.ll");
    await vscode.commands.executeCommand("vscode.diff", left, right, found.title, options);
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    void vscode.window.showWarningMessage(`No diff: ${reason}`);
  }
}

function held(text: string, name: string): vscode.Uri {
  const query = crypto.randomUUID();
  texts.set(query, text);
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
}

function forgetClosed({ closed }: vscode.TabChangeEvent): void {
  const open = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap(keysOf));
  for (const key of closed.flatMap(keysOf).filter((each) => !open.includes(each))) {
    texts.delete(key);
  }
}

function keysOf({ input }: vscode.Tab): string[] {
  return input instanceof vscode.TabInputTextDiff
    ? [input.original.query, input.modified.query]
    : [];
}
