/** The commands that run a lit test and update its checks. The server reports their outcome. */

import * as vscode from "vscode";

import type { Server } from "./server";

const RUN_THE_REPOSITORYS_CODE = ["ll-lsp.runTest", "ll-lsp.updateChecks"];
const MANAGE_TRUST = "Manage Workspace Trust";

export function litCommands(): vscode.Disposable {
  function register(name: string, command: string, options: (line: number) => object) {
    return vscode.commands.registerTextEditorCommand(`ll-lsp.lit.${name}`, (editor) => {
      const uri = editor.document.uri.toString();
      const argument = { uri, ...options(editor.selection.active.line) };
      vscode.commands.executeCommand(`ll-lsp.${command}`, argument).then(undefined, (error: unknown) => {
        void vscode.window.showErrorMessage(`ll-lsp: ${(error as Error).message}`);
      });
    });
  }
  return vscode.Disposable.from(
    register("run", "runTest", () => ({})),
    register("runLine", "runTest", (line) => ({ line })),
    register("output", "runTest", () => ({ output: true })),
    register("update", "updateChecks", () => ({})),
    register("updateFunction", "updateChecks", (line) => ({ line })),
  );
}

/** Whether a command of the server's must not run in this workspace. If so, it tells the user. */
export function lacksTrust(command: string): boolean {
  if (vscode.workspace.isTrusted || !RUN_THE_REPOSITORYS_CODE.includes(command)) {
    return false;
  }
  const message = "A test runs its own commands, so this needs a trusted workspace.";
  void vscode.window.showWarningMessage(message, MANAGE_TRUST).then((choice) => {
    return choice && vscode.commands.executeCommand("workbench.trust.manage");
  });
  return true;
}

interface Verdict {
  status: "passed" | "failed" | "skipped";
  output: string;
  seconds: number;
  failures: { line: number; message: string }[];
}

export function runTest(server: Server, uri: vscode.Uri, token: vscode.CancellationToken): Promise<Verdict> {
  return server.execute("runTest", { uri: uri.toString(), wait: true }, token);
}
