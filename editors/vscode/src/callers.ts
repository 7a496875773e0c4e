import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient";

/** What a click on a code lens runs. VS Code's own command takes its own classes, not JSON. */
export async function showCallers(uri: string, at: Position, calls: Location[]): Promise<void> {
  const locations = calls.map(
    ({ uri, range }) =>
      new vscode.Location(
        vscode.Uri.parse(uri),
        new vscode.Range(position(range.start), position(range.end)),
      ),
  );
  await vscode.commands.executeCommand(
    "editor.action.showReferences",
    vscode.Uri.parse(uri),
    position(at),
    locations,
  );
}

function position({ line, character }: Position): vscode.Position {
  return new vscode.Position(line, character);
}
