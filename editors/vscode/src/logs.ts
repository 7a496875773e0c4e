/** Pass logs, which have no extension of their own. */

import * as vscode from "vscode";

const LANGUAGE = "llvm";
const GUESSED = ["log", "plaintext"];
const BANNER = /^(; )?\*\*\* (IR Dump (After|Before|At Start)|Dump of (Module )?IR )/m;
const HEAD = new vscode.Range(0, 0, 200, 0);
const AT_CURSOR = ["previousChange", "nextChange", "diffWithPrevious", "extractDump"].map(
  (name) => `ll-lsp.${name}`,
);

/** Makes each log LLVM IR, once, so that the user can choose otherwise. */
export function adoptLogs(): vscode.Disposable {
  const adopted = new Set<string>();
  const adopt = (document: vscode.TextDocument): void => {
    const uri = document.uri.toString();
    const isCandidate = GUESSED.includes(document.languageId) && document.uri.scheme !== "output";
    if (isCandidate && !adopted.has(uri) && BANNER.test(document.getText(HEAD))) {
      adopted.add(uri);
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  };
  vscode.workspace.textDocuments.forEach(adopt);
  return vscode.workspace.onDidOpenTextDocument(adopt);
}

/** Any log or text file activates the extension, but only IR is worth a server. */
export function onceThereIsIr(start: () => void): vscode.Disposable {
  const listener = vscode.workspace.onDidOpenTextDocument(notice);
  function notice(document: vscode.TextDocument | undefined): void {
    if (document?.languageId === LANGUAGE) {
      listener.dispose();
      start();
    }
  }
  notice(vscode.workspace.textDocuments.find(({ languageId }) => languageId === LANGUAGE));
  return listener;
}

/** From the palette or a key, a log's command comes without its place. */
export function withCursor(command: string, given: unknown[]): unknown[] {
  const editor = vscode.window.activeTextEditor;
  return editor && given.length === 0 && AT_CURSOR.includes(command)
    ? [editor.document.uri.toString(), editor.selection.active.line]
    : given;
}
