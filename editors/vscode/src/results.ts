/** Read-only documents that the server writes, and may rewrite until their tabs are closed. */

import * as vscode from "vscode";

export const RESULT_SCHEME = "ll-lsp-result";

/** What the server sends as `ll-lsp/result`. */
export interface Result {
  id: string;
  name: string;
  source: string;
  text: string;
  reveal: boolean;
  /** Where to put the cursor, in a result that takes the focus. */
  line?: number;
}

const FORGOTTEN = "This result is from an earlier session. Run its command again.\n";

export class Results implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly resources = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(RESULT_SCHEME, this),
    // A document outlives its last tab by minutes.
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const id of closed.map(idOf)) {
        if (id !== undefined && !resultTabs().some((tab) => idOf(tab) === id)) {
          this.texts.delete(id);
          this.onClose(id);
        }
      }
    }),
  );

  constructor(private readonly onClose: (id: string) => void) {}

  async take({ id, name, text, reveal, line }: Result, source: vscode.Uri): Promise<void> {
    if (!reveal && !this.texts.has(id)) {
      return;
    }
    const uri = vscode.Uri.from({ scheme: RESULT_SCHEME, path: `/${id}/${name}` });
    this.texts.set(id, text);
    this.changed.fire(uri);
    if (reveal) {
      const viewColumn = columnFor(id, source);
      const place = line === undefined ? { preserveFocus: true } : { selection: new vscode.Range(line, 0, line, 0) };
      await vscode.window.showTextDocument(uri, { viewColumn, preview: false, ...place });
      // A quick answer may have come while the document was opening.
      this.changed.fire(uri);
    }
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path.split("/")[1] ?? "") ?? FORGOTTEN;
  }

  dispose(): void {
    this.resources.dispose();
  }
}

/** Where it is already; else with the other results, unless that would hide its source. */
function columnFor(id: string, source: vscode.Uri): vscode.ViewColumn {
  const tabs = resultTabs();
  const isBeside = ({ group }: vscode.Tab): boolean =>
    uriOf(group.activeTab)?.toString() !== source.toString();
  const tab = tabs.find((each) => idOf(each) === id) ?? tabs.find(isBeside);
  return tab?.group.viewColumn ?? vscode.ViewColumn.Beside;
}

function resultTabs(): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => idOf(tab) !== undefined);
}

function uriOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

function idOf(tab: vscode.Tab): string | undefined {
  const uri = uriOf(tab);
  return uri?.scheme === RESULT_SCHEME ? uri.path.split("/")[1] : undefined;
}
