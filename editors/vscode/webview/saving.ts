/** The drawing as an SVG file, which needs neither the page's style sheet nor the theme. */

import { select } from "d3-selection";

import { type Box, FONT_SIZE } from "./layout";

const COLOURS = ["fill", "stroke"];
const OTHERS = ["stroke-width", "stroke-dasharray", "text-anchor", "font-family", "font-style"];
const CAPTION_HEIGHT = 2 * FONT_SIZE;

/** The caption says what the graph is, and what it leaves out. */
export function standalone(
  canvas: Element,
  whole: Box,
  caption: string,
  captionWidth: number,
): string {
  // The marks of the cursor and of a search are not part of the graph.
  canvas.classList.add("saving");
  const copy = canvas.cloneNode(true) as Element;
  const originals = [canvas, ...canvas.querySelectorAll("*")];
  const styles = new Map(originals.map((element) => [element, presentation(element)]));
  [copy, ...copy.querySelectorAll("*")].forEach((element, index) => {
    const original = originals[index] ?? canvas;
    const inherited = styles.get(original.parentElement ?? document.body);
    for (const [name, value] of styles.get(original) ?? []) {
      if (value !== inherited?.get(name)) {
        element.setAttribute(name, value);
      }
    }
    for (const name of ["class", "style", "tabindex", "aria-labelledby"]) {
      element.removeAttribute(name);
    }
  });
  canvas.classList.remove("saving");

  const [x, y] = [whole.x, whole.y - CAPTION_HEIGHT];
  const [width, height] = [
    Math.max(whole.width, captionWidth - 2 * x),
    whole.height + CAPTION_HEIGHT,
  ];
  const svg = select(copy)
    .attr("viewBox", [x, y, width, height].join(" "))
    .attr("xml:space", "preserve");
  svg.attr("width", width).attr("height", height).select("#scene").attr("transform", null);
  const ground = svg.insert("rect", ":first-child").attr("x", x).attr("y", y);
  const [background] = rgba(getComputedStyle(document.body).backgroundColor);
  ground.attr("width", width).attr("height", height).attr("fill", background);
  svg
    .append("text")
    .attr("y", whole.y - FONT_SIZE / 2)
    .attr("font-size", FONT_SIZE)
    .text(caption);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(copy)}\n`;
}

function presentation(element: Element): Map<string, string> {
  const style = getComputedStyle(element);
  const found = new Map(OTHERS.map((name) => [name, style.getPropertyValue(name)]));
  for (const name of COLOURS) {
    const [colour, opacity] = rgba(style.getPropertyValue(name));
    found.set(name, colour).set(`${name}-opacity`, opacity);
  }
  return found;
}

/** A computed colour is `rgb()`, `rgba()` or, once mixed, `color(srgb)`. SVG 1.1 has only the first. */
function rgba(computed: string): [colour: string, opacity: string] {
  const [red, green, blue, alpha = 1] = computed.match(/\d[\d.e-]*/g)?.map(Number) ?? [];
  const scale = computed.startsWith("color(") ? 255 : 1;
  const channels = [red, green, blue].map((channel = 0) => Math.round(channel * scale));
  return [red === undefined ? computed : `rgb(${channels.join(",")})`, String(alpha)];
}
