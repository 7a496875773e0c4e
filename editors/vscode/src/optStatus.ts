/** The status bar's item for the `opt` that would run on the active file. */

import * as vscode from "vscode";

import type { Server } from "./server";
import { SECTION } from "./settings";

type Found = { path: string; release: number | null } | { problem: string };

const CHOOSE_FOLDER: vscode.Command = {
  title: "Choose the folder of LLVM's programs",
  command: "workbench.action.openSettings",
  arguments: [`${SECTION}.llvmPath`],
};

export function optStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("opt", vscode.StatusBarAlignment.Right, 99.9);
  Object.assign(item, { name: "ll-lsp: opt", command: CHOOSE_FOLDER });
  let latest = 0;
  let lastChecked = "";

  async function refresh(): Promise<void> {
    const turn = ++latest;
    const document = vscode.window.activeTextEditor?.document;
    const found =
      document?.languageId === "llvm" &&
      (await server.execute<Found>("findOpt", document.uri.toString()).catch(() => undefined));
    if (turn !== latest) {
      return;
    }
    if (!found) {
      item.hide();
      return;
    }
    item.text = "problem" in found ? "no opt" : `opt ${String(found.release ?? "")}`;
    item.tooltip = "problem" in found ? `Previews need LLVM: ${found.problem}` : found.path;
    item.show();
  }

  return vscode.Disposable.from(
    item,
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidChangeConfiguration(() => (lastChecked = "")),
    // A check follows each edit and each change of settings. Few of them change the release.
    server.onDidCheck(({ uri, llvmVersion }) => {
      if (lastChecked !== uri + llvmVersion) {
        lastChecked = uri + llvmVersion;
        void refresh();
      }
    }),
  );
}
