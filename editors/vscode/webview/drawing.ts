/** A laid-out graph as SVG. The user's text only ever becomes text nodes. */

import type { Selection } from "d3-selection";

import type { Fault, Graph, GraphEdge, GraphNode, Position } from "../src/graph";
import { type Box, FONT_SIZE, type Layout, PADDING, type Point, ROW_HEIGHT } from "./layout";

export type Group = Selection<SVGGElement, unknown, HTMLElement, unknown>;
type Jump = (to: Position, uri?: string) => void;

export function draw(scene: Group, graph: Graph, layout: Layout, jump: Jump): void {
  scene.attr("font-size", FONT_SIZE).selectChildren().remove();
  graph.edges.forEach((edge, index) => {
    const route = layout.edges[index];
    if (route) {
      drawEdge(scene.append("g"), edge, route, jump);
    }
  });
  graph.nodes.forEach((node, index) => {
    const box = layout.nodes[index];
    if (box) {
      drawNode(scene.append("g"), node, box, jump);
    }
  });
}

function drawEdge(group: Group, edge: GraphEdge, route: Layout["edges"][0], jump: Jump): void {
  group.attr("class", `edge ${worst(edge.faults)}`).classed("back", edge.back);
  link(group, edge.range.start, edge.uri, jump);
  explain(group, edge.faults);
  group.append("path").attr("d", curve(route.points)).attr("marker-end", "url(#arrow)");
  if (edge.label) {
    group.append("text").attr("x", route.label.x).attr("y", route.label.y).text(edge.label);
  }
}

function link(group: Group, to: Position, uri: string | undefined, jump: Jump): void {
  // VS Code learns late that a panel has had the focus, and then takes it from the editor.
  group.on("mousedown", (event: MouseEvent) => {
    event.preventDefault();
  });
  group.on("click", () => {
    jump(to, uri);
  });
}

function drawNode(group: Group, node: GraphNode, box: Box, jump: Jump): void {
  group
    .attr("class", `node ${worst(node.rows.flatMap(({ faults }) => faults))}`)
    .classed("faint", node.faint)
    .attr("transform", down(box.y, box.x));
  node.rows.forEach(({ text, range, faults }, index) => {
    const row = group
      .append("g")
      .attr("class", `row ${worst(faults)}`)
      .classed("heading", index === 0)
      .attr("transform", down(index * ROW_HEIGHT));
    link(row, range.start, node.uri, jump);
    explain(row, faults);
    row.append("rect").attr("width", box.width).attr("height", ROW_HEIGHT);
    row
      .append("text")
      .attr("x", PADDING)
      .attr("y", ROW_HEIGHT / 2)
      .text(text);
  });
  group.append("rect").attr("class", "frame").attr("width", box.width).attr("height", box.height);
}

function curve(points: Point[]): string {
  return points.map(({ x, y }, index) => `${"MC"[index] ?? ""}${String([x, y])}`).join(" ");
}

function explain(group: Group, faults: Fault[]): void {
  if (faults.length > 0) {
    const lines = faults.map(({ severity, message }) => `${severity}: ${message}`);
    group.append("title").text(lines.join("\n"));
  }
}

function worst(faults: Fault[]): string {
  return faults.some(({ severity }) => severity === "error") ? "error" : faults[0] ? "warning" : "";
}

function down(y: number, x = 0): string {
  return `translate(${String(x)} ${String(y)})`;
}
