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

export interface Row {
  text: string;
  range: Range;
  faults: Fault[];
}

export interface GraphNode {
  /** The first is its heading. */
  rows: Row[];
  extent: Range;
  faint: boolean;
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

export interface Graph {
  title: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  note: string;
}

export interface ToPage {
  /** Absent if only the cursor has moved. */
  graph?: Graph;
  line: number;
}

export type FromPage = { type: "ready" } | { type: "jump"; to: Position; uri?: string };
