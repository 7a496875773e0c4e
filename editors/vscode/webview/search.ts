/** The search box: marks the rows that match, and steps through them. */

import { select } from "d3-selection";

import type { Graph, Row } from "../src/graph";
import type { Group } from "./drawing";

export class Search {
  private rows: Row[] = [];
  private matches: number[] = [];
  private current = 0;
  private readonly input = select<HTMLInputElement, unknown>("#search");

  /** `reveal` takes a row's index among those of all nodes. */
  constructor(
    private readonly scene: Group,
    private readonly reveal: (row: number) => void,
  ) {
    this.input
      .on("input", () => {
        this.current = 0;
        this.step(0);
      })
      .on("keydown", ({ key, shiftKey }: KeyboardEvent) => {
        if (key === "Enter") {
          this.step(shiftKey ? -1 : 1);
        }
      });
    window.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (key === "f" && (ctrlKey || metaKey)) {
        this.input.node()?.select();
      }
    });
  }

  /** After it has been drawn. */
  lookIn(graph: Graph): void {
    this.rows = graph.nodes.flatMap(({ rows }) => rows);
    this.mark(0);
  }

  private step(by: number): void {
    this.mark(by);
    const row = this.matches[this.current];
    if (row !== undefined) {
      this.reveal(row);
    }
  }

  private mark(step: number): void {
    const query = this.input.node()?.value.toLowerCase() ?? "";
    const found = this.rows.map(({ text, detail, hidden }) =>
      [text, detail, hidden].some((each) => query && each?.toLowerCase().includes(query)),
    );
    this.matches = found.flatMap((isMatch, index) => (isMatch ? [index] : []));
    const count = this.matches.length;
    this.current = count && (this.current + step + count) % count;
    this.scene
      .selectAll(".row")
      .classed("match", (_, index) => found[index] ?? false)
      .classed("chosen", (_, index) => index === this.matches[this.current]);
    const place = `${String(this.current + 1)} of ${String(count)}`;
    select("#matches").text(query && (count ? place : "No match"));
  }
}
