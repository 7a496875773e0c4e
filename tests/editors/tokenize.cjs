// Prints [text, innermost scope] for each token of the IR in the first argument, as VS Code's own
// TextMate engine reads it with the grammars that the extension's manifest lists.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

const extension = path.join(__dirname, "../../editors/vscode");
const load = createRequire(path.join(extension, "package.json"));
const oniguruma = load("vscode-oniguruma");
const textmate = load("vscode-textmate");

async function main(text) {
  await oniguruma.loadWASM(fs.readFileSync(load.resolve("vscode-oniguruma/release/onig.wasm")));
  const { grammars } = load("./package.json").contributes;
  const registry = new textmate.Registry({
    onigLib: oniguruma,
    loadGrammar: async (scope) => load(grammars.find((it) => it.scopeName === scope).path),
  });
  const grammar = await registry.loadGrammar("source.llvm");
  const found = [];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    found.push(...tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.at(-1)]));
  }
  console.log(JSON.stringify(found));
}

main(process.argv[2]);
