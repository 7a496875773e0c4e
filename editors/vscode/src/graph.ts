/** The answer to `ll-lsp/graph`, and what the panel and its page say to each other. */

export type Kind = "control-flow" | "calls" | "forward-trace" | "backward-trace";

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Fault {
  severity: "error" | "warning";
  message: string;
}

/** A piece of text, and its type as a semantic token or else "". */
export type Token = [text: string, type: string];

export interface Row {
  text: string;
  range: Range;
  faults: Fault[];
  /** What the text is short for. */
  detail?: string;
  /** The text of what the row stands in for, so that a search can find it. */
  hidden?: string;
  /** The text, in pieces. */
  tokens?: Token[];
}

export interface GraphNode {
  /** The first is its heading. */
  rows: Row[];
  extent: Range;
  faint: boolean;
  /** It stands for several functions. Asking again with these as `unfolded` opens it. */
  unfolds?: string[];
  /** The linked file that its ranges are in, if that is not the one that was asked about. */
  uri?: string;
}

export interface GraphEdge {
  source: number;
  target: number;
  label: string;
  range: Range;
  back: boolean;
  uri?: string;
  faults: Fault[];
}

export interface Loop {
  /** Indices of nodes, with those of the loops inside it. */
  nodes: number[];
  depth: number;
}

export interface Graph {
  title: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  note: string;
  direction?: "down" | "right";
  /** Each comes before those inside it. */
  loops?: Loop[];
}

export interface Question {
  kind: Kind;
  /** For calls: those of the module, wherever the cursor is. */
  whole: boolean;
  unfolded: string[];
}

/** All that a panel needs to come back after a reload. */
export interface PanelState extends Question {
  uri: string;
  anchor: Position;
  pinned: boolean;
  compact: boolean;
}

export type Switch = "pinned" | "compact" | "whole";

export type ToPage =
  | {
      type: "graph";
      graph: Graph;
      state: PanelState;
      /** Why the graph no longer follows its text. */
      warning: string;
      /** Absent in a file that the graph does not show. `uri` is as in a node. */
      cursor?: { line: number; uri?: string };
    }
  | { type: "colours"; colours: Record<string, string> };

export type FromPage =
  | { type: "ready" }
  | { type: "theme"; id: string }
  | { type: "jump"; to: Position; uri?: string }
  | { type: "switch"; name: Switch }
  | { type: "unfolded"; functions: string[] }
  | { type: "save"; svg: string };
