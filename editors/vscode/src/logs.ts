/** Pass logs, which have no extension of their own. */

import * as vscode from "vscode";

const LANGUAGE = "llvm";
const GUESSED = ["log", "plaintext"];
const BANNER =
  /^([;#] )?\*\*\* (IR Dump (After|Before|At Start)|Dump of (Module )?IR |Bad machine code: )/m;
/** The compiler's warnings may come first. */
const HEAD = new vscode.Range(0, 0, 20_000, 0);
const AT_CURSOR = ["previousChange", "nextChange", "diffWithPrevious", "extractDump"].map(
  (name) => `ll-lsp.${name}`,
);

/**
 * Makes a log LLVM IR each time it is opened. Choosing another language also counts as opening,
 * but keeps the document object, so that choice stands.
 */
export function adoptLogs(): vscode.Disposable {
  const adopted = new WeakSet<vscode.TextDocument>();
  const adopt = (document: vscode.TextDocument): void => {
    const isCandidate = GUESSED.includes(document.languageId) && document.uri.scheme !== "output";
    if (isCandidate && !adopted.has(document) && BANNER.test(document.getText(HEAD))) {
      adopted.add(document);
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
