/** The HTML of a graph panel. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

/** No text of the user's is in it: the script gets graphs as messages. */
export function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`,
    `style-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset("page.css")}">
</head>
<body>
  <header>
    <h1 id="title"></h1>
    <button id="pinned" title="Stop following the cursor">Pin</button>
    <button id="save" title="Save as SVG">Save…</button>
  </header>
  <nav>
    <input id="search" type="search" placeholder="Search" aria-label="Search the graph">
    <output id="matches" for="search"></output>
    <button id="refold" title="Fold what you have opened" hidden>Fold</button>
    <button id="whole" title="Show the calls of the whole module" hidden>Module</button>
    <button id="compact" title="Show only the names of blocks" hidden>Compact</button>
    <button id="out" aria-label="Zoom out">−</button>
    <button id="in" aria-label="Zoom in">+</button>
    <button id="fit">Fit</button>
  </nav>
  <p id="note" role="status"></p>
  <svg id="canvas" tabindex="0" aria-labelledby="title">
    <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8"
      markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
    <g id="scene"></g>
  </svg>
  <script type="module" nonce="${nonce}" src="${asset("page.js")}"></script>
</body>
</html>`;
}
