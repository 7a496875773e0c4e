/** A laid-out graph as SVG. The user's text only ever becomes text nodes. */

import type { Selection } from "d3-selection";

import type { Fault, Graph, GraphEdge, GraphNode, Position } from "../src/graph";
import {
  FONT_SIZE,
  type Layout,
  LINE_HEIGHT,
  loopLabel,
  PADDING,
  type Point,
  ROW_PADDING,
} from "./layout";

export type Group = Selection<SVGGElement, unknown, HTMLElement, unknown>;

export interface Clicks {
  jump(to: Position, uri?: string): void;
  unfold(node: GraphNode): void;
}

/** From the middle of a line. Not every viewer of a saved graph knows `dominant-baseline`. */
const BASELINE = 0.35 * FONT_SIZE;
const CORNER = 7;

export function draw(scene: Group, graph: Graph, layout: Layout, clicks: Clicks): void {
  scene.attr("font-size", FONT_SIZE).selectChildren().remove();
  graph.loops?.forEach((loop, index) => {
    const box = layout.loops[index];
    if (box) {
      const group = scene.append("g").attr("class", "loop");
      const frame = group.append("rect").attr("x", box.x).attr("y", box.y).attr("rx", CORNER);
      frame.attr("width", box.width).attr("height", box.height);
      caption(group, loopLabel(loop), { x: box.x + PADDING, y: box.label.y });
    }
  });
  const edges = graph.edges.map((edge, index) => {
    const [group, route] = [scene.append("g"), layout.edges[index]];
    if (route) {
      drawEdge(group, edge, route, clicks);
    }
    return { ...edge, group };
  });
  graph.nodes.forEach((node, index) => {
    const [group, box] = [scene.append("g"), layout.nodes[index]];
    if (box) {
      drawNode(group, node, box, clicks);
    }
    group.on("mouseenter mouseleave", ({ type }: MouseEvent) => {
      for (const edge of edges.filter(
        ({ source, target }) => source === index || target === index,
      )) {
        edge.group.classed("near", type === "mouseenter");
      }
    });
  });
}

function drawEdge(group: Group, edge: GraphEdge, route: Layout["edges"][0], clicks: Clicks): void {
  group.attr("class", `edge ${worst(edge.faults)}`).classed("back", edge.back);
  onClick(group, () => {
    clicks.jump(edge.range.start, edge.uri);
  });
  explain(group, edge.faults, route.label ? "" : edge.label);
  group.append("path").attr("d", curve(route.points)).attr("marker-end", "url(#arrow)");
  if (route.label) {
    caption(group, edge.label, route.label);
  }
}

function onClick(group: Group, act: () => void): void {
  // VS Code learns late that a panel has had the focus, and then takes it from the editor.
  group.on("mousedown", (event: MouseEvent) => {
    event.preventDefault();
  });
  group.on("click", act);
}

function drawNode(group: Group, node: GraphNode, box: Layout["nodes"][0], clicks: Clicks): void {
  group
    .attr("class", `node ${worst(node.rows.flatMap(({ faults }) => faults))}`)
    .classed("faint", node.faint)
    .classed("fold", Boolean(node.unfolds))
    .attr("transform", down(box.y, box.x));
  const outline = (name: string): void => {
    const rect = group
      .append("rect")
      .attr("class", name)
      .attr("rx", node.unfolds ? CORNER : 0);
    rect.attr("width", box.width).attr("height", box.height);
  };
  outline("ground");
  node.rows.forEach(({ range, faults, detail }, index) => {
    const { lines = [], y = 0, height = 0 } = box.rows[index] ?? {};
    const row = group
      .append("g")
      .attr("class", `row ${worst(faults)}`)
      .classed("heading", index === 0)
      .attr("transform", down(y));
    onClick(row, () => {
      if (node.unfolds) {
        clicks.unfold(node);
      } else {
        clicks.jump(range.start, node.uri);
      }
    });
    explain(row, faults, detail);
    row.append("rect").attr("width", box.width).attr("height", height);
    const text = row.append("text");
    lines.forEach((tokens, number) => {
      const baseline = ROW_PADDING + (number + 0.5) * LINE_HEIGHT + BASELINE;
      const line = text.append("tspan").attr("x", PADDING).attr("y", baseline);
      for (const [piece, type] of tokens) {
        line
          .append("tspan")
          .attr("class", type ? `token-${type}` : null)
          .text(piece);
      }
    });
  });
  outline("frame");
}

function caption(group: Group, text: string, { x, y }: Point): void {
  group
    .append("text")
    .attr("x", x)
    .attr("y", y + BASELINE)
    .text(text);
}

function curve(points: Point[]): string {
  return points.map(({ x, y }, index) => `${"MC"[index] ?? ""}${String([x, y])}`).join(" ");
}

function explain(group: Group, faults: Fault[], detail = ""): void {
  const lines = [...faults.map(({ severity, message }) => `${severity}: ${message}`), detail];
  if (lines.some(Boolean)) {
    group.append("title").text(lines.filter(Boolean).join("\n"));
  }
}

function worst(faults: Fault[]): string {
  return faults.some(({ severity }) => severity === "error") ? "error" : faults[0] ? "warning" : "";
}

function down(y: number, x = 0): string {
  return `translate(${String(x)} ${String(y)})`;
}
