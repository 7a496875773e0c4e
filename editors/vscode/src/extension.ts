import * as vscode from "vscode";

import { bitcodeViewer } from "./bitcode";
import { diffCommands } from "./diffs";
import { graphCommands } from "./graphCommands";
import { indentEarlyFiles } from "./indentation";
import { litCommands } from "./litTests";
import { adoptLogs, onceThereIsIr } from "./logs";
import { optStatus } from "./optStatus";
import { previewCommands } from "./preview";
import { readingCommands } from "./reading";
import { Server } from "./server";
import { PROGRAM_SECTION, SECTION } from "./settings";
import { StatusItem } from "./status";
import { stepCommands } from "./steps";
import { testingView } from "./testingView";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("ll-lsp", { log: true });
  const status = new StatusItem();
  const current = (server = new Server(context.asAbsolutePath("server"), log, status));
  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("ll-lsp.restart", () => current.restart()),
    vscode.commands.registerCommand("ll-lsp.showLog", () => {
      log.show();
    }),
    vscode.commands.registerCommand("ll-lsp.showCallers", current.showCallers.bind(current)),
    diffCommands(current),
    graphCommands(context.extensionUri, current.graph.bind(current)),
    stepCommands(current.trace.bind(current)),
    current.results,
    previewCommands(current, context.workspaceState),
    readingCommands(current, context.workspaceState),
    litCommands(),
    testingView(current),
    bitcodeViewer(current),
    optStatus(current),
    // Granting trust fires this too, for the settings that it unlocks.
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(PROGRAM_SECTION)) {
        await current.restart();
      } else if (change.affectsConfiguration(SECTION)) {
        await current.sendSettings();
      }
    }),
    onceThereIsIr(() => void current.restart()),
    adoptLogs(),
    indentEarlyFiles(),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
