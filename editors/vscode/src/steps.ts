/** A trace as a list to step through, route by route. The editor follows the selected step. */

import * as vscode from "vscode";

import type { Range } from "./graph";

export interface Trace {
  routes: { message: string; steps: { uri: string; range: Range; text: string }[] }[];
}

type Ask = (uri: vscode.Uri, at: vscode.Position, backward: boolean) => Promise<Trace | null>;
type Item = vscode.QuickPickItem & { location?: vscode.Location };

export function stepCommands(ask: Ask): vscode.Disposable {
  const command = (name: string, backward: boolean): vscode.Disposable =>
    vscode.commands.registerCommand(name, () => stepThrough(ask, backward));
  return vscode.Disposable.from(
    command("ll-lsp.stepForward", false),
    command("ll-lsp.stepBackward", true),
  );
}

async function stepThrough(ask: Ask, backward: boolean): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const trace = editor && (await ask(editor.document.uri, editor.selection.active, backward));
  if (!trace?.routes.length) {
    const why = trace ? "The trace finds nothing." : "Put the cursor on a value.";
    void vscode.window.showInformationMessage(why);
    return;
  }
  const chosen = await vscode.window.showQuickPick(itemsOf(trace), {
    title: backward ? "Where this value comes from" : "Where this value goes",
    onDidSelectItem: (item: Item) => reveal(item, true),
  });
  if (chosen) {
    await reveal(chosen, false);
  }
}

function itemsOf(trace: Trace): Item[] {
  return trace.routes.flatMap(({ message, steps }): Item[] => [
    { label: withoutIcons(message), kind: vscode.QuickPickItemKind.Separator },
    ...steps.map(({ uri, range: { start, end }, text }) => {
      const range = new vscode.Range(start.line, start.character, end.line, end.character);
      const location = new vscode.Location(vscode.Uri.parse(uri), range);
      const place = `${vscode.workspace.asRelativePath(location.uri)}:${String(start.line + 1)}`;
      return { label: withoutIcons(text), description: withoutIcons(place), location };
    }),
  ]);
}

/** A list would draw `$(name)` as an icon. */
function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

async function reveal({ location }: Item, preserveFocus: boolean): Promise<void> {
  if (location) {
    const options = { selection: location.range, preview: true, preserveFocus };
    await vscode.window.showTextDocument(location.uri, options);
  }
}
