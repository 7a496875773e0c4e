/** Where a graph's nodes and edges go. Graphviz decides, from sizes alone: it sees no user's text. */

import type { Viz } from "@viz-js/viz";

import type { Graph } from "../src/graph";

export const FONT_SIZE = 12;
export const ROW_HEIGHT = 18;
export const PADDING = 8;
const MARGIN = 16;
const POINTS_PER_INCH = 72;
const COURIER_WIDTH = 0.6 * FONT_SIZE;

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  whole: Box;
  nodes: Box[];
  /** `points` are those of a chain of cubic Bézier curves. */
  edges: { points: Point[]; label: Point }[];
}

interface Placed {
  bb: string;
  objects?: { name: string; pos: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

export function layOut(viz: Viz, graph: Graph, measure: (text: string) => number): Layout {
  const sizes = graph.nodes.map(({ rows }) => ({
    width: rows.reduce((most, { text }) => Math.max(most, measure(text)), 0) + 2 * PADDING,
    height: rows.length * ROW_HEIGHT,
  }));
  const placed = viz.renderJSON(
    {
      // The limit keeps a tangled graph from taking minutes.
      graphAttributes: { nodesep: 0.3, ranksep: 0.3, nslimit: 20 },
      nodeAttributes: { shape: "box", fixedsize: true, label: "" },
      edgeAttributes: { dir: "none", fontname: "Courier", fontsize: FONT_SIZE },
      nodes: sizes.map(({ width, height }, index) => ({
        name: String(index),
        attributes: { width: width / POINTS_PER_INCH, height: height / POINTS_PER_INCH },
      })),
      // Turning the back edges round leaves no cycle, so a loop's header is above its body.
      edges: graph.edges.map(({ source, target, label, back }, id) => ({
        tail: String(back ? target : source),
        head: String(back ? source : target),
        attributes: { id, label: label && "x".repeat(measure(label) / COURIER_WIDTH + 2) },
      })),
    },
    { yInvert: true },
  ) as Placed;
  const centres = new Map(placed.objects?.map(({ name, pos }) => [Number(name), point(pos)]));
  const routes = new Map(placed.edges?.map((edge) => [Number(edge.id), edge]));
  const corners = placed.bb.split(",").map(Number);
  const extent = (axis: number): number =>
    Math.abs((corners[axis + 2] ?? 0) - (corners[axis] ?? 0)) + 2 * MARGIN;
  return {
    whole: { x: -MARGIN, y: -MARGIN, width: extent(0), height: extent(1) },
    nodes: sizes.map(({ width, height }, index) => {
      const { x, y } = centres.get(index) ?? point("");
      return { x: x - width / 2, y: y - height / 2, width, height };
    }),
    edges: graph.edges.map(({ back }, index) => {
      const route = routes.get(index);
      const points = route?.pos?.split(" ").map(point) ?? [];
      return { points: back ? points.reverse() : points, label: point(route?.lp ?? "") };
    }),
  };
}

function point(text: string): Point {
  const [x = 0, y = 0] = text.split(",").map(Number);
  return { x, y };
}
