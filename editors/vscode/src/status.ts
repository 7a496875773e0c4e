/** The status bar's item: the LLVM release that the active file is judged by. */

import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";

import { SECTION } from "./settings";

/** What the server sends as `ll-lsp/status` after each check. */
export interface Status {
  uri: string;
  llvmVersion: string;
}

const CHOOSE_RELEASE: vscode.Command = {
  title: "Choose the LLVM release",
  command: "workbench.action.openSettings",
  arguments: [`${SECTION}.llvmVersion`],
};

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    100,
  );
  private readonly releases = new Map<string, string>();
  private state = State.Starting;
  private readonly resources = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.render();
    }),
    // A change of language closes and reopens the document.
    vscode.workspace.onDidOpenTextDocument(() => {
      this.render();
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.releases.delete(uri.toString())),
  );

  constructor() {
    this.item.name = "ll-lsp";
  }

  setState(state: State): void {
    this.state = state;
    if (state !== State.Running) {
      this.releases.clear();
    }
    this.render();
  }

  setRelease(uri: vscode.Uri, release: string): void {
    this.releases.set(uri.toString(), release);
    this.render();
  }

  dispose(): void {
    this.resources.dispose();
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const release = document && this.releases.get(document.uri.toString());
    if (document?.languageId !== "llvm") {
      this.item.hide();
    } else if (this.state === State.Starting) {
      this.show("$(loading~spin) ll-lsp", "The server is starting", "ll-lsp.showLog");
    } else if (this.state !== State.Running) {
      this.show("$(error) ll-lsp", "The server is not running", "ll-lsp.showLog");
    } else if (release === undefined) {
      this.show("ll-lsp", "This file has not been checked", "ll-lsp.showLog");
    } else {
      this.show(`LLVM ${release}`, "The release that ll-lsp judges this file by", CHOOSE_RELEASE);
    }
  }

  private show(text: string, tooltip: string, command: string | vscode.Command): void {
    Object.assign(this.item, { text, tooltip, command });
    this.item.show();
  }
}
