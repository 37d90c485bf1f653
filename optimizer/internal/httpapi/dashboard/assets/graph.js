// Draws a topology from left to right.

import { svg } from "./dom.js";
import { clipped, count, percent, rate } from "./format.js";

const boxWidth = 172, boxHeight = 70, gapAcross = 124, gapDown = 26, margin = 14;
// Short columns are centred on what shows before any scrolling. A wide graph shrinks, as long as it can be read.
const rowsInSight = 5, leastScale = 0.92;

/** Puts each component one column after the last that feeds it. An edge that closes a loop does not count. @param {Api["Graph"]} graph */
function columnsOf(graph) {
  const components = graph.components ?? [];
  const feeders = new Map(components.map((c) => [c.id, /** @type {string[]} */ ([])]));
  for (const edge of graph.edges ?? []) feeders.get(edge.to)?.push(edge.from);
  /** @type {Map<string, number>} */
  const depths = new Map();
  /** @param {string} id @returns {number} */
  function depth(id) {
    if (!depths.has(id)) {
      depths.set(id, -1);
      depths.set(id, 1 + Math.max(-1, ...(feeders.get(id) ?? []).map(depth)));
    }
    return depths.get(id) ?? 0;
  }
  /** @type {Api["Vertex"][][]} */
  const columns = [];
  for (const c of components) (columns[depth(c.id)] ??= []).push(c);
  return { columns, feeders };
}

/** Sorts each column by where its feeders are, which spares most crossings. @param {Api["Graph"]} graph */
function layOut(graph) {
  const { columns, feeders } = columnsOf(graph);
  const rows = Math.max(1, ...columns.map((column) => column.length));
  /** @type {Map<string, {x: number, y: number}>} */
  const places = new Map();
  /** @param {Api["Vertex"]} c */
  const pull = (c) => (feeders.get(c.id) ?? []).reduce((sum, id, _, all) => sum + (places.get(id)?.y ?? 0) / all.length, 0);
  columns.forEach((column, across) => {
    column.toSorted((a, b) => pull(a) - pull(b)).forEach((c, down) => {
      const row = down + Math.max(0, Math.min(rows, rowsInSight) - column.length) / 2;
      places.set(c.id, { x: margin + across * (boxWidth + gapAcross), y: margin + row * (boxHeight + gapDown) });
    });
  });
  return { places, width: 2 * margin + columns.length * (boxWidth + gapAcross) - gapAcross, height: 2 * margin + rows * (boxHeight + gapDown) - gapDown };
}

/** @param {Api["Edge"]} edge */
export const remoteShare = (edge) => (edge.remote_rate === undefined || !edge.rate ? undefined : Math.min(1, edge.remote_rate / edge.rate));

/** @typedef {{x: number, y: number}} Point */

/** An edge that does not join neighbouring columns takes a lane below the boxes. @param {Point} from @param {Point} to @param {() => number} nextLane */
function route(from, to, nextLane) {
  const [x1, y1, x2, y2, bend] = [from.x + boxWidth, from.y + boxHeight / 2, to.x - 8, to.y + boxHeight / 2, gapAcross / 2];
  if (to.x - from.x === boxWidth + gapAcross) {
    return { d: `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`, x: (x1 + x2) / 2, y: (y1 + y2) / 2 };
  }
  const lane = nextLane(), [start, end] = [from.x + boxWidth - 24, to.x + 24];
  const d = `M${x1} ${y1}C${x1 + 30} ${y1} ${x1 + 30} ${lane} ${to.x > from.x ? x1 + bend : start} ${lane}` +
    `H${to.x > from.x ? x2 - bend : end}C${x2 - 30} ${lane} ${x2 - 30} ${y2} ${x2} ${y2}`;
  return { d, x: (x1 + x2) / 2, y: lane };
}

/** @param {Api["Graph"]} graph */
export function drawGraph(graph) {
  const { places, width, height } = layOut(graph);
  const edges = graph.edges ?? [], busiest = Math.max(1e-9, ...edges.map((edge) => edge.rate ?? 0));
  const laneHeight = 40, nowhere = { x: 0, y: 0 };
  let bottom = height;
  const routed = edges.map((edge) => ({
    edge, remote: remoteShare(edge), thickness: 2 + (10 * (edge.rate ?? 0)) / busiest,
    ...route(places.get(edge.from) ?? nowhere, places.get(edge.to) ?? nowhere, () => (bottom += laneHeight) - laneHeight / 2 - 4),
  }));
  const description = `The topology's graph. The tables below have its ${count(places.size, "component")} and ${count(edges.length, "edge")}.`;
  const whole = width + 20, scale = Math.max(leastScale, Math.min(1, (Math.min(innerWidth, 1280) - 92) / whole));
  const frame = { width: scale * whole, height: scale * bottom, viewBox: `0 0 ${whole} ${bottom}` };
  return svg("svg", { class: "graph", ...frame, role: "img", "aria-label": description },
    routed.map(({ edge, d, remote, thickness }) => [
      svg("path", { class: remote === undefined ? "edge" : "edge local", d, "stroke-width": thickness }),
      !!remote && svg("path", { class: "edge remote", d, "stroke-width": Math.max(1, remote * thickness) }),
      svg("path", { class: "arrow", d: `M${(places.get(edge.to)?.x ?? 0) - 10} ${(places.get(edge.to)?.y ?? 0) + boxHeight / 2 - 9}l10 9l-10 9z` }),
    ]),
    routed.map(({ edge, x, y, remote, thickness }) => [
      svg("text", { class: "on-edge", x, y: y - thickness / 2 - 5 }, edge.rate === undefined ? edge.groupings?.join(", ") : rate(edge.rate)),
      remote !== undefined && svg("text", { class: "on-edge faint", x, y: y + thickness / 2 + 13 }, `${percent(remote)} remote`),
    ]),
    graph.components?.map((c) => box(c, places.get(c.id) ?? nowhere, graph.topology.load)));
}

/** @param {Api["Vertex"]} c @param {Point} at @param {Api["Load"] | undefined} load */
function box(c, { x, y }, load) {
  const narrowest = load?.bottleneck === c.id, tone = !narrowest ? "" : load.saturated ? "bad" : "warn";
  return svg("g", { class: `vertex ${tone}`, transform: `translate(${x} ${y})` },
    svg("title", {}, c.id),
    svg("rect", { width: boxWidth, height: boxHeight, rx: c.kind === "spout" ? 18 : 6 }),
    svg("text", { class: "name", x: 14, y: 21 }, clipped(c.id, 18)),
    svg("text", { class: "faint", x: 14, y: 39 }, `${c.kind} × ${c.executors}`),
    narrowest && svg("text", { class: "flag", x: boxWidth - 12, y: 39, "text-anchor": "end" }, load.saturated ? "bottleneck" : "busiest"),
    svg("text", { x: 14, y: 57 }, rate(c.rate)),
    c.busy !== undefined && svg("text", { x: boxWidth - 12, y: 57, "text-anchor": "end" }, `${percent(c.busy)} busy`));
}
