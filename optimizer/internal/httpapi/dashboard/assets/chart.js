// Draws lines, bands and points on two axes.

import { svg } from "./dom.js";

/** @typedef {{title: string, label: (value: number) => string, values: number[], fromZero?: boolean, steps?: number[]}} Axis */
/** @typedef {{x: (value: number) => number, y: (value: number) => number}} Scales */

const height = 250, left = 60, right = 24, top = 12, bottom = 44;

/** @param {Axis} axis @param {number} from @param {number} to */
function scale({ values, fromZero, steps }, from, to) {
  let low = fromZero ? 0 : Math.min(...values), high = Math.max(...values);
  if (!steps) {
    const margin = 0.06 * (high - low || high || 1);
    [low, high] = [fromZero ? 0 : Math.max(0, low - margin), high + margin];
  }
  const rough = (high - low || 1) / Math.min(5, Math.abs(to - from) / (steps ? 80 : 40)), decade = 10 ** Math.floor(Math.log10(rough));
  const step = (steps ?? [1, 2, 5, 10].map((n) => n * decade)).find((s) => s >= rough) ?? rough;
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) ticks.push(n * step || 0);
  return { ticks, at: (/** @type {number} */ value) => from + ((value - low) / (high - low || 1)) * (to - from) };
}

/** @param {string} description @param {Axis} across @param {Axis} up @param {(scales: Scales) => import("./dom.js").Children} marks */
export function chart(description, across, up, marks) {
  // On a phone it is drawn narrower, since shrinking it would shrink its labels.
  const width = Math.min(560, innerWidth - 48);
  const x = scale(across, left, width - right), y = scale(up, height - bottom, top);
  return svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y.at(tick), y2: y.at(tick) }),
      svg("text", { x: left - 8, y: y.at(tick) + 4, "text-anchor": "end" }, up.label(tick)),
    ]),
    x.ticks.map((tick) => svg("text", { x: x.at(tick), y: height - bottom + 17, "text-anchor": "middle" }, across.label(tick))),
    svg("text", { x: (left + width - right) / 2, y: height - 5, "text-anchor": "middle" }, across.title),
    svg("text", { transform: `translate(12 ${(height - bottom + top) / 2}) rotate(-90)`, "text-anchor": "middle" }, up.title),
    marks({ x: x.at, y: y.at }));
}

/** A point that follows a gap starts a new stroke. @param {{x: number, y: number, gap?: boolean}[]} points */
export const path = (points) => points.map(({ x, y, gap }, i) => `${i === 0 || gap ? "M" : "L"}${x.toFixed(1)} ${y.toFixed(1)}h0`).join("");
