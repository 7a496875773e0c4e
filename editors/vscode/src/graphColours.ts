/** The colours that a theme gives to IR. VS Code tells a webview every colour but those of code. */

import { parse } from "jsonc-parser";
import * as vscode from "vscode";

/** The scopes by which the editor colours each type of semantic token, the first that has one. */
const SCOPES: Record<string, string[]> = {
  comment: ["comment.line"],
  string: ["string.quoted.double"],
  number: ["constant.numeric"],
  keyword: ["keyword.control"],
  modifier: ["storage.modifier"],
  type: ["entity.name.type", "support.type"],
  struct: ["entity.name.type.struct"],
  function: ["entity.name.function", "support.function"],
  variable: ["variable.other.readwrite", "entity.name.variable"],
  parameter: ["variable.parameter"],
  property: ["variable.other.property"],
  namespace: ["entity.name.label"],
  enumMember: ["constant.language"],
  macro: ["entity.name.tag.metadata"],
  decorator: ["entity.name.tag.attribute-group"],
};

interface Rule {
  scope?: string | string[];
  settings?: { foreground?: string };
}

interface Manifest {
  contributes?: { themes?: { id?: string; label?: string; path: string }[] };
}

/** Empty for a theme that cannot be read from here, as in a remote window. */
export async function tokenColours(themeId: string): Promise<Record<string, string>> {
  const [file] = vscode.extensions.all.flatMap(({ packageJSON, extensionUri }) =>
    ((packageJSON as Manifest).contributes?.themes ?? [])
      .filter(({ id, label }) => (id ?? label) === themeId)
      .map(({ path }) => vscode.Uri.joinPath(extensionUri, path)),
  );
  const rules = file ? await rulesIn(file).catch(() => []) : [];
  if (rules.length === 0) {
    return {};
  }
  const editor = vscode.workspace.getConfiguration("editor");
  const bySelector = new Map<string, string>();
  for (const { scope = [], settings } of [
    ...rules,
    ...editor.get<Rule[]>("tokenColorCustomizations.textMateRules", []),
  ]) {
    for (const selector of [scope].flat().flatMap((each) => each.split(","))) {
      if (settings?.foreground) {
        bySelector.set(selector.trim(), settings.foreground);
      }
    }
  }
  const colourOf = (scopes: string[]): string =>
    scopes
      .flatMap(selectorsOf)
      .map((selector) => bySelector.get(selector))
      .find(Boolean) ?? "var(--vscode-editor-foreground)";
  return Object.fromEntries(Object.entries(SCOPES).map(([type, all]) => [type, colourOf(all)]));
}

/** Those that match a scope, the most specific first. */
function selectorsOf(scope: string): string[] {
  return scope
    .split(".")
    .map((_, dropped, parts) => parts.slice(0, parts.length - dropped).join("."));
}

async function rulesIn(file: vscode.Uri): Promise<Rule[]> {
  const text = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  const { include, tokenColors } = parse(text) as { include?: string; tokenColors?: unknown };
  const inherited = include ? await rulesIn(vscode.Uri.joinPath(file, "..", include)) : [];
  return [...inherited, ...(Array.isArray(tokenColors) ? (tokenColors as Rule[]) : [])];
}
