/** The graph panel's page: draws what it is sent, and marks the cursor's place. */

import { instance } from "@viz-js/viz";
import { select } from "d3-selection";

import type { FromPage, Graph, Range, ToPage } from "../src/graph";
import { draw } from "./drawing";
import { type Box, FONT_SIZE, layOut, ROW_HEIGHT } from "./layout";
import { Viewport } from "./viewport";

const ZOOM_STEP = 1.4;

const vscode = acquireVsCodeApi();
const scene = select<SVGGElement, unknown>("#scene");
const canvas = select<Element, unknown>("#canvas").node();
const pen = document.createElement("canvas").getContext("2d");
if (!canvas || !pen) {
  throw new Error("the page cannot draw");
}
const viz = await instance();
const viewport = new Viewport(canvas, scene);
const measure = (text: string): number => pen.measureText(text).width;

let graph: Graph = { title: "", nodes: [], edges: [], note: "" };
let layout = layOut(viz, graph, measure);
let line = 0;

const show = (message: ToPage): void => {
  const [previous, before, hasMoved] = [graph, focus(), line !== message.line];
  line = message.line;
  if (message.graph && JSON.stringify(message.graph) !== JSON.stringify(graph)) {
    graph = message.graph;
    select("#title").text(graph.title);
    select("#note").text(graph.note);
    pen.font = `${String(FONT_SIZE)}px ${getComputedStyle(canvas).fontFamily}`;
    layout = layOut(viz, graph, measure);
    draw(scene, graph, layout, (to, uri) => {
      send({ type: "jump", to, uri });
    });
  }
  markCursor();
  const after = focus();
  if (graph.title !== previous.title || graph.note !== previous.note) {
    viewport.open(layout.whole, after ?? layout.nodes[0] ?? layout.whole);
  } else if (after && hasMoved) {
    viewport.reveal(after);
  } else if (after && before) {
    // The line that is being edited stays where it is on the screen.
    viewport.moveBy(before.x - after.x, before.y - after.y);
  }
};

/** A range in a linked file has that file's `uri`. */
function isAtCursor({ start, end }: Range, uri?: string): boolean {
  return !uri && start.line <= line && line <= end.line;
}

/** The row that the cursor is in, or else the heading of its node. */
function focus(): Box | undefined {
  const index = graph.nodes.findIndex(({ extent, uri }) => isAtCursor(extent, uri));
  const row = graph.nodes[index]?.rows.findIndex(({ range }) => isAtCursor(range)) ?? 0;
  const box = layout.nodes[index];
  return box && { ...box, y: box.y + Math.max(row, 0) * ROW_HEIGHT, height: ROW_HEIGHT };
}

function markCursor(): void {
  const nodes = graph.nodes.map(({ extent, uri }) => isAtCursor(extent, uri));
  const rows = graph.nodes.flatMap((node) => node.rows.map((r) => isAtCursor(r.range, node.uri)));
  scene.selectAll(".node").data(nodes).classed("current", Boolean);
  scene.selectAll(".row").data(rows).classed("current", Boolean);
}

function send(message: FromPage): void {
  vscode.postMessage(message);
}

select("#in").on("click", () => {
  viewport.scaleBy(ZOOM_STEP);
});
select("#out").on("click", () => {
  viewport.scaleBy(1 / ZOOM_STEP);
});
select("#fit").on("click", () => {
  viewport.fit(layout.whole);
});
window.addEventListener("message", ({ data, origin }: MessageEvent<ToPage>) => {
  if (origin === window.origin) {
    show(data);
  }
});
send({ type: "ready" });
