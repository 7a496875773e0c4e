/** Panning and zooming, by mouse, button and key. */

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";

import type { Group } from "./drawing";
import type { Box } from "./layout";

const LEGIBLE = 0.7;
const STEP = 60;
/** In pixels, as the graph's own margin shrinks with it. */
const SPARE = 6;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [STEP, 0],
  ArrowRight: [-STEP, 0],
  ArrowUp: [0, STEP],
  ArrowDown: [0, -STEP],
};

export class Viewport {
  private readonly zoom = zoom<Element, unknown>().scaleExtent([0.01, 4]).clickDistance(4);

  constructor(
    private readonly canvas: Element,
    scene: Group,
  ) {
    this.zoom.on("zoom", ({ transform }: D3ZoomEvent<Element, unknown>) => {
      scene.attr("transform", transform.toString());
    });
    select(canvas)
      .call(this.zoom)
      .on("dblclick.zoom", null)
      .on("keydown", ({ key }: KeyboardEvent) => {
        const [x, y] = ARROWS[key] ?? [0, 0];
        const { k } = zoomTransform(canvas);
        this.moveBy(x / k, y / k);
      });
  }

  scaleBy(factor: number): void {
    this.zoom.scaleBy(select(this.canvas), factor);
  }

  /** In the graph's units. */
  moveBy(x: number, y: number): void {
    this.zoom.translateBy(select(this.canvas), x, y);
  }

  fit(whole: Box): void {
    this.centre(whole, this.scaleFor(whole));
  }

  /** Shows all of a new graph if that can be read, and else the part that matters. */
  open(whole: Box, focus: Box): void {
    if (this.scaleFor(whole) >= LEGIBLE) {
      this.fit(whole);
    } else {
      const scale = Math.max(LEGIBLE, this.scaleFor({ ...focus, height: 1 }));
      this.centre(focus, scale);
      // No room is left empty on one side while some of the graph is out of sight on the other.
      const { width, height } = this.canvas.getBoundingClientRect();
      const bounded = this.zoom.constrain()(
        zoomTransform(this.canvas),
        [
          [0, 0],
          [width, height],
        ],
        [
          [whole.x, whole.y],
          [whole.x + whole.width, whole.y + whole.height],
        ],
      );
      this.zoom.transform(select(this.canvas), bounded);
    }
  }

  reveal(box: Box): void {
    const now = zoomTransform(this.canvas);
    const [x, y] = now.apply([box.x + box.width / 2, box.y + box.height / 2]);
    const { width, height } = this.canvas.getBoundingClientRect();
    if (x < 0 || x > width || y < 0 || y > height) {
      this.centre(box, now.k);
    }
  }

  /** Brings it into view, at a size that can be read. */
  approach(box: Box): void {
    if (zoomTransform(this.canvas).k < LEGIBLE) {
      this.centre(box, LEGIBLE);
    } else {
      this.reveal(box);
    }
  }

  private scaleFor(box: Box): number {
    const { width, height } = this.canvas.getBoundingClientRect();
    return Math.min(1, (width - SPARE) / box.width, (height - SPARE) / box.height);
  }

  private centre(box: Box, scale: number): void {
    const { width, height } = this.canvas.getBoundingClientRect();
    const x = Math.max(width / 2 - (scale * box.width) / 2, 0) - scale * box.x;
    const y = height / 2 - scale * (box.y + box.height / 2);
    this.zoom.transform(select(this.canvas), zoomIdentity.translate(x, y).scale(scale));
  }
}
