/** Where a graph's nodes and edges go. Graphviz decides, from sizes alone: it sees no user's text. */

import type { Graph as VizGraph, Viz } from "@viz-js/viz";

import type { Graph, Loop, Row, Token } from "../src/graph";

export const FONT_SIZE = 12;
export const LINE_HEIGHT = 14;
export const ROW_PADDING = 2;
export const PADDING = 6;
const MARGIN = 10;
const POINTS_PER_INCH = 72;
const COURIER_WIDTH = 0.6 * FONT_SIZE;
/** A call graph is short of width, so a longer name takes several lines. */
const NAME_WIDTH = 115;
const NAME_BREAK = /(?<=::|, )|(?= (?:in|as|for) )|(?<=\w{3})(?=\(\w|<\w)/;

type Measure = (text: string) => number;
type Subgraph = NonNullable<VizGraph["subgraphs"]>[number];

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface PlacedRow {
  lines: Token[][];
  /** From the top of its node. */
  y: number;
  height: number;
}

export interface Layout {
  whole: Box;
  nodes: (Box & { rows: PlacedRow[] })[];
  /** `points` are those of a chain of cubic Bézier curves. */
  edges: { points: Point[]; label?: Point }[];
  loops: (Box & { label: Point })[];
}

interface Placed {
  bb: string;
  objects?: { name: string; pos?: string; bb?: string; lp?: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

export function loopLabel({ depth }: Loop): string {
  return depth > 1 ? `loop, depth ${String(depth)}` : "loop";
}

export function layOut(viz: Viz, graph: Graph, measure: Measure): Layout {
  const isSideways = graph.direction === "right";
  const sizes = graph.nodes.map(({ rows }) => sized(rows, measure, isSideways));
  const standIn = (text: string): string => text && "x".repeat(measure(text) / COURIER_WIDTH + 2);
  const font = { fontname: "Courier", fontsize: FONT_SIZE };
  const spacing = isSideways
    ? { rankdir: "LR", nodesep: 0.15, ranksep: 0.35 }
    : { rankdir: "TB", nodesep: 0.3, ranksep: 0.3 };
  const nodes = sizes.map(({ width, height }, index) => ({
    name: String(index),
    attributes: { width: width / POINTS_PER_INCH, height: height / POINTS_PER_INCH },
  }));
  const placed = viz.renderJSON(
    {
      // The limit keeps a tangled graph from taking minutes.
      graphAttributes: { ...spacing, ...font, nslimit: 20, labeljust: "l" },
      nodeAttributes: { shape: "box", fixedsize: true, label: "" },
      edgeAttributes: { dir: "none", ...font },
      nodes,
      // Turning the back edges round leaves no cycle, so a loop's header is above its body.
      edges: graph.edges.map(({ source, target, label, back }, id) => ({
        tail: String(back ? target : source),
        head: String(back ? source : target),
        attributes: { id, label: isSideways ? "" : standIn(label) },
      })),
      subgraphs: clusters(graph.loops ?? [], standIn),
    },
    // Turned sideways, a graph has its first nodes at Graphviz's bottom, which is our top.
    { yInvert: !isSideways },
  ) as Placed;
  const objects = new Map(placed.objects?.map((object) => [object.name, object]));
  const routes = new Map(placed.edges?.map((edge) => [Number(edge.id), edge]));
  const { width, height } = box(placed.bb);
  return {
    whole: { x: -MARGIN, y: -MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN },
    nodes: sizes.map((size, index) => {
      const { x, y } = point(objects.get(String(index))?.pos);
      return { x: x - size.width / 2, y: y - size.height / 2, ...size };
    }),
    edges: graph.edges.map(({ back }, index) => {
      const route = routes.get(index);
      const points = route?.pos?.split(" ").map(point) ?? [];
      return {
        points: back ? points.reverse() : points,
        label: route?.lp ? point(route.lp) : undefined,
      };
    }),
    loops: (graph.loops ?? []).map((_, index) => {
      const cluster = objects.get(`cluster${String(index)}`);
      return { ...box(cluster?.bb), label: point(cluster?.lp) };
    }),
  };
}

function sized(rows: Row[], measure: Measure, wraps: boolean) {
  let [width, height] = [0, 0];
  const placed = rows.map(({ text, tokens }): PlacedRow => {
    const texts = wraps ? wrapped(text, measure) : [text];
    const y = height;
    width = Math.max(width, ...texts.map(measure));
    height += texts.length * LINE_HEIGHT + 2 * ROW_PADDING;
    return { lines: tokens ? [tokens] : texts.map((line) => [[line, ""]]), y, height: height - y };
  });
  return { width: width + 2 * PADDING, height, rows: placed };
}

/** The lines are filled from the end, where a function's own name is. */
function wrapped(name: string, measure: Measure): string[] {
  const lines: string[] = [];
  for (const part of name.split(NAME_BREAK).reverse()) {
    const joined = part + (lines[0] ?? "");
    if (measure(joined) <= NAME_WIDTH) {
      lines[0] = joined;
    } else {
      lines.unshift(part);
    }
  }
  return lines;
}

function clusters(loops: Loop[], standIn: (text: string) => string): Subgraph[] {
  const outermost: Subgraph[] = [];
  const innermost = new Map<number | undefined, Subgraph[]>();
  loops.forEach((loop, index) => {
    const subgraphs: Subgraph[] = [];
    (innermost.get(loop.nodes[0]) ?? outermost).push({
      name: `cluster${String(index)}`,
      graphAttributes: { label: standIn(loopLabel(loop)) },
      nodes: loop.nodes.map((node) => ({ name: String(node) })),
      subgraphs,
    });
    loop.nodes.forEach((node) => innermost.set(node, subgraphs));
  });
  return outermost;
}

function point(text = ""): Point {
  const [x = 0, y = 0] = text.split(",").map(Number);
  return { x, y };
}

function box(corners = ""): Box {
  const [left = 0, one = 0, right = 0, other = 0] = corners.split(",").map(Number);
  return { x: left, y: Math.min(one, other), width: right - left, height: Math.abs(one - other) };
}
