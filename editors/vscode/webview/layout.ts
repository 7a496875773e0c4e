/** Where a graph's nodes and edges go. */

import dagre, { type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";

import type { Graph } from "../src/graph";

export const FONT_SIZE = 12;
export const ROW_HEIGHT = 18;
export const PADDING = 8;

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  whole: Box;
  nodes: Box[];
  edges: { points: Point[]; label: Point }[];
}

export function layOut(graph: Graph, measure: (text: string) => number): Layout {
  const plan = new dagre.graphlib.Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  const whole: GraphLabel = { nodesep: 24, edgesep: 14, ranksep: 36, marginx: 16, marginy: 16 };
  plan.setGraph(whole);
  const nodes = graph.nodes.map(({ rows }, index) => {
    const widest = rows.reduce((most, { text }) => Math.max(most, measure(text)), 0);
    const node: NodeLabel = { width: widest + 2 * PADDING, height: rows.length * ROW_HEIGHT };
    plan.setNode(String(index), node);
    return node;
  });
  const edges = graph.edges.map(({ source, target, label, back }, index) => {
    const edge: EdgeLabel = { width: measure(label), height: label ? FONT_SIZE : 0, labelpos: "c" };
    // Turning the back edges round leaves no cycle, so a loop's header is above its body.
    const [v, w] = back ? [target, source] : [source, target];
    plan.setEdge(String(v), String(w), edge, String(index));
    return { edge, back };
  });
  if (nodes.length > 0) {
    dagre.layout(plan);
  }
  return {
    whole: { x: 0, y: 0, width: whole.width ?? 1, height: whole.height ?? 1 },
    nodes: nodes.map(({ x = 0, y = 0, width, height }) => {
      return { x: x - width / 2, y: y - height / 2, width, height };
    }),
    edges: edges.map(({ edge: { points = [], x = 0, y = 0 }, back }) => {
      return { points: back ? [...points].reverse() : points, label: { x, y } };
    }),
  };
}
