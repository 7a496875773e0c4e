/** Opens a bitcode file as its disassembly, which follows the file. */

import * as path from "node:path";

import * as vscode from "vscode";

import type { Server } from "./server";

export const BITCODE_SCHEME = "ll-lsp-bitcode";

const VIEW = "ll-lsp.bitcode";
const SUFFIX = ".ll";
const MAGIC = /^(4243c0de|dec0170b)/;

export function bitcodeViewer(server: Pick<Server, "execute">): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const views = new Map<string, { text: string; watcher: vscode.Disposable }>();

  function open(uri: vscode.Uri): { text: string; watcher: vscode.Disposable } {
    const file = vscode.Uri.file(uri.fsPath.slice(0, -SUFFIX.length));
    const folder = vscode.Uri.file(path.dirname(file.fsPath));
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*.bc"));
    const view = { text: "; Disassembling…\n", watcher };
    async function load(touched: vscode.Uri): Promise<void> {
      if (touched.fsPath === file.fsPath) {
        view.text = await server
          .execute<string>("disassemble", file.toString())
          .catch((error: unknown) => `; ${(error as Error).message}\n`);
        changed.fire(uri);
      }
    }
    watcher.onDidChange(load);
    watcher.onDidCreate(load);
    // Opening the document is what starts the server.
    const opening = vscode.workspace.onDidOpenTextDocument((document) => {
      if (document.uri.toString() === uri.toString()) {
        opening.dispose();
        void load(file);
      }
    });
    views.set(uri.toString(), view);
    return view;
  }

  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(BITCODE_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => (views.get(uri.toString()) ?? open(uri)).text,
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      views.get(uri.toString())?.watcher.dispose();
      views.delete(uri.toString());
    }),
    // Only a custom editor can take over a binary file. This one hands over to a text editor.
    vscode.window.registerCustomEditorProvider(VIEW, {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }, panel) => void handOver(uri, panel),
    }),
  );
}

async function handOver(file: vscode.Uri, panel: vscode.WebviewPanel): Promise<void> {
  const opening = (await vscode.workspace.fs.readFile(file)).subarray(0, 4);
  const options = { viewColumn: panel.viewColumn, preview: false };
  if (MAGIC.test(Buffer.from(opening).toString("hex"))) {
    const uri = file.with({ scheme: BITCODE_SCHEME, path: file.path + SUFFIX });
    await vscode.commands.executeCommand("vscode.open", uri, options);
  } else {
    // The calculator's scripts have the same extension.
    await vscode.commands.executeCommand("vscode.openWith", file, "default", options);
  }
  panel.dispose();
}
