/** The graph panel's page: draws what it is sent, and marks the cursor's place. */

import { instance } from "@viz-js/viz";
import { select } from "d3-selection";

import type { FromPage, Graph, GraphNode, PanelState, Range, ToPage } from "../src/graph";
import { type Clicks, draw } from "./drawing";
import { type Box, FONT_SIZE, layOut } from "./layout";
import { standalone } from "./saving";
import { Search } from "./search";
import { Viewport } from "./viewport";

type Update = Extract<ToPage, { type: "graph" }>;

const ZOOM_STEP = 1.4;
const SWITCHES = ["pinned", "compact", "whole"] as const;

const vscode = acquireVsCodeApi<PanelState>();
const scene = select<SVGGElement, unknown>("#scene");
const canvas = select<Element, unknown>("#canvas").node();
const pen = document.createElement("canvas").getContext("2d");
if (!canvas || !pen) {
  throw new Error("the page cannot draw");
}
const viz = await instance();
const viewport = new Viewport(canvas, scene);
const measure = (text: string): number => pen.measureText(text).width;
const search = new Search(scene, (row) => {
  viewport.approach(rowBoxes()[row] ?? layout.whole);
});

let graph: Graph = { title: "", nodes: [], edges: [], note: "" };
let layout = layOut(viz, graph, measure);
let state: PanelState | undefined;
let cursor: Update["cursor"];

const clicks: Clicks = {
  jump(to, uri) {
    send({ type: "jump", to, uri });
  },
  unfold(node) {
    send({ type: "unfolded", functions: [...(state?.unfolded ?? []), ...(node.unfolds ?? [])] });
  },
};

const show = (update: Update): void => {
  const [previous, was, before] = [graph, state, focus()];
  const hasMoved = JSON.stringify(cursor) !== JSON.stringify(update.cursor);
  ({ state, cursor } = update);
  vscode.setState(state);
  showControls(update);
  const wanted =
    state.compact && state.kind === "control-flow" ? compacted(update.graph) : update.graph;
  if (JSON.stringify(wanted) !== JSON.stringify(graph)) {
    graph = wanted;
    canvas.classList.toggle("sideways", graph.direction === "right");
    pen.font = `${String(FONT_SIZE)}px ${getComputedStyle(canvas).fontFamily}`;
    layout = layOut(viz, graph, measure);
    draw(scene, graph, layout, clicks);
    search.lookIn(graph);
  }
  markCursor();
  const after = focus();
  const isReshaped =
    state.compact !== was?.compact || state.unfolded.length !== was.unfolded.length;
  const isOtherPart = state.kind === "control-flow" && graph.note !== previous.note;
  const isSame = graph.title === previous.title && state.uri === was?.uri;
  if (!isSame || isReshaped || isOtherPart) {
    const unfolded = isSame ? firstNew(previous) : undefined;
    viewport.open(layout.whole, unfolded ?? after ?? start());
  } else if (after && hasMoved) {
    viewport.reveal(after);
  } else if (after && before) {
    // The line that is being edited stays where it is on the screen.
    viewport.moveBy(before.x - after.x, before.y - after.y);
  }
};

function showControls({ graph, state, warning }: Update): void {
  select("#title").text(graph.title).attr("title", graph.title);
  select("#note").text([warning, graph.note].filter(Boolean).join(" "));
  for (const name of SWITCHES) {
    select(`#${name}`).attr("aria-pressed", state[name]);
  }
  select("#compact").property("hidden", state.kind !== "control-flow");
  select("#whole").property("hidden", state.kind !== "calls");
  select("#refold").property("hidden", state.unfolded.length === 0);
  select("#save").property("disabled", graph.nodes.length === 0);
}

/** Each block's heading stands in for its instructions. */
function compacted(full: Graph): Graph {
  const nodes = full.nodes.map((node): GraphNode => {
    const faults = node.rows.flatMap((row) => row.faults);
    const detail = node.rows
      .slice(1)
      .map(({ text }) => text)
      .join("\n");
    const hidden = node.rows.flatMap((row) => [row.detail ?? "", row.hidden ?? ""]).join("\n");
    return {
      ...node,
      rows: node.rows.slice(0, 1).map((row) => ({ ...row, faults, detail, hidden })),
    };
  });
  return { ...full, nodes };
}

function isAtCursor({ start, end }: Range, node: GraphNode): boolean {
  const line = cursor && cursor.uri === node.uri && !node.unfolds ? cursor.line : -1;
  return start.line <= line && line <= end.line;
}

function rowBoxes(nodes = layout.nodes): Box[] {
  return nodes.flatMap((box) =>
    box.rows.map(({ y, height }) => ({ ...box, y: box.y + y, height })),
  );
}

/** The row that the cursor is in, or else the heading of its node. */
function focus(): Box | undefined {
  const index = graph.nodes.findIndex((node) => isAtCursor(node.extent, node));
  const [node, box] = [graph.nodes[index], layout.nodes[index]];
  const row = node?.rows.findIndex(({ range }) => isAtCursor(range, node)) ?? 0;
  return box && rowBoxes([box])[Math.max(row, 0)];
}

/** Where to begin reading a graph that the cursor is not in. */
function start(): Box {
  const busiest = (index: number): number =>
    graph.edges.filter(({ source }) => source === index).length;
  const roots = graph.nodes
    .map((_, index) => index)
    .filter((index) => !graph.edges.some(({ target }) => target === index));
  const first = graph.direction === "right" ? roots.sort((a, b) => busiest(b) - busiest(a))[0] : 0;
  return layout.nodes[first ?? 0] ?? layout.whole;
}

function firstNew(previous: Graph): Box | undefined {
  const known = new Set(
    previous.nodes.map(({ extent, unfolds }) => !unfolds && JSON.stringify(extent)),
  );
  const isNew = ({ extent, unfolds }: GraphNode): boolean =>
    !unfolds && !known.has(JSON.stringify(extent));
  return layout.nodes[graph.nodes.findIndex(isNew)];
}

function markCursor(): void {
  const nodes = graph.nodes.map((node) => isAtCursor(node.extent, node));
  const rows = graph.nodes.flatMap((node) => node.rows.map(({ range }) => isAtCursor(range, node)));
  scene.selectAll(".node").data(nodes).classed("current", Boolean);
  scene.selectAll(".row").data(rows).classed("current", Boolean);
}

function send(message: FromPage): void {
  vscode.postMessage(message);
}

function askForColours(): void {
  send({ type: "theme", id: document.body.dataset.vscodeThemeId ?? "" });
}

function colour(colours: Record<string, string>): void {
  const { style } = scene.node() ?? document.body;
  style.cssText = "";
  for (const [type, value] of Object.entries(colours)) {
    style.setProperty(`--${type}`, value);
  }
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
select("#refold").on("click", () => {
  send({ type: "unfolded", functions: [] });
});
select("#save").on("click", () => {
  const caption = [graph.title, graph.note].filter(Boolean).join(". ");
  send({ type: "save", svg: standalone(canvas, layout.whole, caption, measure(caption)) });
});
for (const name of SWITCHES) {
  select(`#${name}`).on("click", () => {
    send({ type: "switch", name });
  });
}
window.addEventListener("message", ({ data, origin }: MessageEvent<ToPage>) => {
  if (origin !== window.origin) {
    return;
  }
  if (data.type === "graph") {
    show(data);
  } else {
    colour(data.colours);
  }
});
new MutationObserver(askForColours).observe(document.body, {
  attributeFilter: ["data-vscode-theme-id"],
});
askForColours();
send({ type: "ready" });
