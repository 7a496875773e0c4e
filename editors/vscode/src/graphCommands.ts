/** The commands that open a graph, and the panels that come back after a reload. */

import * as vscode from "vscode";

import type { Kind, PanelState } from "./graph";
import { type Ask, GraphPanel } from "./graphPanel";

const VIEW_TYPE = "ll-lsp.graph";
const COMMANDS: Record<string, Kind> = {
  "ll-lsp.showControlFlow": "control-flow",
  "ll-lsp.showCallGraph": "calls",
  "ll-lsp.showForwardTrace": "forward-trace",
  "ll-lsp.showBackwardTrace": "backward-trace",
};

export function graphCommands(extension: vscode.Uri, ask: Ask): vscode.Disposable {
  const panels = new Set<GraphPanel>();
  const adopt = (view: vscode.WebviewPanel, state: PanelState): GraphPanel => {
    const panel = new GraphPanel(view, extension, ask, state);
    panels.add(panel);
    view.onDidDispose(() => panels.delete(panel));
    return panel;
  };
  const open = (kind: Kind, { document, selection }: vscode.TextEditor): GraphPanel => {
    const viewColumn = vscode.ViewColumn.Beside;
    const view = vscode.window.createWebviewPanel(VIEW_TYPE, "", {
      viewColumn,
      preserveFocus: true,
    });
    const place = { uri: document.uri.toString(), anchor: selection.active };
    return adopt(view, {
      kind,
      ...place,
      whole: false,
      unfolded: [],
      pinned: false,
      compact: false,
    });
  };
  const commands = Object.entries(COMMANDS).map(([command, kind]) =>
    vscode.commands.registerTextEditorCommand(command, (editor) => {
      ([...panels].find((panel) => !panel.isPinned) ?? open(kind, editor)).show(kind, editor);
    }),
  );
  const serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    deserializeWebviewPanel(view, state: PanelState | undefined) {
      if (state) {
        adopt(view, state);
      } else {
        view.dispose();
      }
      return Promise.resolve();
    },
  });
  return vscode.Disposable.from(...commands, serializer);
}
