import * as vscode from "vscode";

export const SECTION = "ll-lsp";
export const PROGRAM_SECTION = `${SECTION}.server`;

/** The settings that only this extension reads. The server would report them as unknown. */
const CLIENT_KEYS = new Set(["server", "trace"]);

/** The server's settings, without those left unset, which `ll-lsp.toml` decides. */
export function serverSettings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration().get<object>(SECTION, {});
  return Object.fromEntries(
    Object.entries(section).filter(([key, value]) => value !== null && !CLIENT_KEYS.has(key)),
  );
}
