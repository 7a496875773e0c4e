/** The status bar's item: the LLVM release that the active file is judged by. */

import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";

import manifest from "../package.json";
import { SECTION } from "./settings";

type Origin = "editor" | "project";

/** What the server sends as `ll-lsp/status` after each check. */
export interface Status {
  uri: string;
  llvmVersion: string;
  setBy?: Origin;
  excludedBy?: Origin;
  /** The path of `ll-lsp.toml`, where an origin is "project". */
  projectFile?: string;
}

const RELEASE_SETTING = `${SECTION}.llvmVersion`;
const CHOOSE_RELEASE = `${SECTION}.chooseRelease`;

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    100,
  );
  private readonly statuses = new Map<string, Status>();
  private state = State.Starting;
  private readonly resources = vscode.Disposable.from(
    this.item,
    vscode.commands.registerCommand(CHOOSE_RELEASE, chooseRelease),
    // The same value may now come from another of VS Code's settings files.
    vscode.workspace.onDidChangeConfiguration(() => {
      this.render();
    }),
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.render();
    }),
    // A change of language closes and reopens the document.
    vscode.workspace.onDidOpenTextDocument(() => {
      this.render();
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
  );

  constructor() {
    this.item.name = "ll-lsp";
  }

  setState(state: State): void {
    this.state = state;
    if (state !== State.Running) {
      this.statuses.clear();
    }
    this.render();
  }

  setStatus(uri: vscode.Uri, status: Status): void {
    this.statuses.set(uri.toString(), status);
    this.render();
  }

  dispose(): void {
    this.resources.dispose();
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.statuses.get(document.uri.toString());
    if (document?.languageId !== "llvm") {
      this.item.hide();
    } else if (this.state === State.Starting) {
      this.show("$(loading~spin) ll-lsp", "The server is starting", "ll-lsp.showLog");
    } else if (this.state !== State.Running) {
      this.show("$(error) ll-lsp", "The server is not running", "ll-lsp.showLog");
    } else if (status === undefined) {
      this.show("ll-lsp", "This file has not been checked", "ll-lsp.showLog");
    } else if (status.excludedBy) {
      const by = source(status.excludedBy, `${SECTION}.exclude`, status);
      const tooltip = `This file is not checked: it is excluded by ${by}`;
      this.show("$(circle-slash) ll-lsp: excluded", tooltip, showExclusion(status));
    } else {
      const tooltip = `The release that ll-lsp judges this file by. ${explanation(status)}.`;
      this.show(`LLVM ${status.llvmVersion}`, tooltip, CHOOSE_RELEASE);
    }
  }

  private show(text: string, tooltip: string, command: string | vscode.Command): void {
    Object.assign(this.item, { text, tooltip, command });
    this.item.show();
  }
}

/** Which of VS Code's settings files gives a setting its value. */
function editorSetting(name: string): string {
  const values = vscode.workspace.getConfiguration().inspect(name);
  return `the ${values?.workspaceValue === undefined ? "user" : "workspace"} setting ${name}`;
}

function source(origin: Origin, setting: string, { projectFile = "" }: Status): string {
  return origin === "editor"
    ? editorSetting(setting)
    : vscode.workspace.asRelativePath(projectFile);
}

function explanation(status: Status): string {
  const by = status.setBy && source(status.setBy, RELEASE_SETTING, status);
  if (status.llvmVersion.endsWith("(auto)")) {
    const found = "From this file: the newest release that its syntax allows";
    return by ? `${found}, as ${by} says "auto"` : found;
  }
  return `Set by ${by ?? "a setting"}`;
}

/** Opens the setting that excludes a file. */
function showExclusion({ excludedBy, projectFile = "" }: Status): vscode.Command {
  const title = "Show what is excluded";
  if (excludedBy === "project") {
    return { title, command: "vscode.open", arguments: [vscode.Uri.file(projectFile)] };
  }
  const query = `${SECTION}.exclude`;
  const isOwn = vscode.workspace.getConfiguration().inspect(query)?.workspaceValue !== undefined;
  const command = `workbench.action.open${isOwn ? "Workspace" : ""}Settings`;
  return { title, command, arguments: [{ query }] };
}

/** A user setting would override the `ll-lsp.toml` of every project, so this never writes one. */
async function chooseRelease(): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) {
    void vscode.window.showInformationMessage(
      `Open a folder to choose its LLVM release. The user setting ${RELEASE_SETTING} chooses one for every project.`,
    );
    return;
  }
  const settings = vscode.workspace.getConfiguration();
  const current = settings.inspect(RELEASE_SETTING)?.workspaceValue;
  const items = [
    { label: "Unset", description: "leave it to a user setting, ll-lsp.toml or each file" },
    { label: "auto", description: "by each file's syntax", value: "auto" },
    ...manifest.contributes.configuration.properties["ll-lsp.llvmVersion"].enum
      .filter((value) => typeof value === "number")
      .map((value) => ({ label: `LLVM ${String(value)}`, description: "", value })),
  ].map((item) => (item.value === current ? { ...item, detail: "Current choice" } : item));
  const chosen = await vscode.window.showQuickPick(items, {
    title: "The LLVM release for this workspace",
  });
  if (chosen) {
    await settings.update(RELEASE_SETTING, chosen.value, vscode.ConfigurationTarget.Workspace);
  }
}
