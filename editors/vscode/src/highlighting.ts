import type { StaticFeature } from "vscode-languageclient/node";

/** The grammar colours the inside of these: lit's and FileCheck's directives, and escapes. */
const LEFT_TO_GRAMMAR = new Set(["comment", "string"]);

/** Keeps semantic tokens from painting over the grammar, by giving them a type with no colour. */
export const grammarFirst: StaticFeature = {
  preInitialize({ semanticTokensProvider }) {
    const legend = semanticTokensProvider?.legend;
    if (legend !== undefined) {
      legend.tokenTypes = legend.tokenTypes.map((type) =>
        LEFT_TO_GRAMMAR.has(type) ? "uncoloured" : type,
      );
    }
  },
  fillClientCapabilities: () => undefined,
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
