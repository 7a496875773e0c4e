/** Indentation in the files that were open before VS Code knew of this extension. */

import * as vscode from "vscode";

/**
 * VS Code gives such a file its language before it has read that language's default settings, and
 * does not look again. This looks again, once, when the file is first shown.
 */
export function indentEarlyFiles(): vscode.Disposable {
  const early = new WeakSet(
    vscode.workspace.textDocuments.filter(({ languageId }) => languageId === "llvm"),
  );
  const indent = (editors: readonly vscode.TextEditor[]): void => {
    for (const editor of editors.filter(({ document }) => early.delete(document))) {
      const general = vscode.workspace.getConfiguration("editor", editor.document.uri);
      const own = vscode.workspace.getConfiguration("editor", editor.document);
      const isStale = (key: "tabSize" | "insertSpaces"): boolean =>
        editor.options[key] === general.get(key) && editor.options[key] !== own.get(key);
      if (isStale("tabSize") || isStale("insertSpaces")) {
        editor.options = own.get("detectIndentation")
          ? { tabSize: "auto", insertSpaces: "auto" }
          : { tabSize: own.get("tabSize", 2), insertSpaces: own.get("insertSpaces", true) };
      }
    }
  };
  indent(vscode.window.visibleTextEditors);
  return vscode.window.onDidChangeVisibleTextEditors(indent);
}
