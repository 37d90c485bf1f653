import { h } from "../dom.js";
import { figure, rate, unknown } from "../format.js";
import { badge, gauge, matching, note, paged, searchBox, table, topologyLink } from "../parts.js";

/** @param {Api["Topology"]} t @returns {{rank: number, text: string, tone: import("../parts.js").Tone}} */
export function healthOf(t) {
  if (t.crash_loops) return { rank: 0, text: "crashing", tone: "bad" };
  if (t.waiting) return { rank: 1, text: "waiting", tone: "bad" };
  if (t.load?.saturated) return { rank: 2, text: "saturated", tone: "warn" };
  return t.load ? { rank: 3, text: "running", tone: "good" } : { rank: 4, text: "unmeasured", tone: "plain" };
}

/** @param {Api["Topology"][]} topologies */
export const mostPressingFirst = (topologies) => topologies.toSorted((a, b) => healthOf(a).rank - healthOf(b).rank);

/** @param {Api["Topology"][]} topologies */
export const topologyTable = (topologies) =>
  table(["Topology", "State", "#Workers", "#Executors", "#Rate", "Busiest", "Its load"], topologies.map((t) => ({
    key: t.id,
    cells: [
      topologyLink(t.name), badge(healthOf(t).text, healthOf(t).tone), figure(t.worker_count), figure(t.executors), rate(t.load?.rate),
      t.load?.bottleneck ?? unknown, gauge(t.load?.bottleneck ? t.load.utilization : undefined),
    ],
  })));

/** @type {import("../app.js").View} */
export async function topologiesView({ status }) {
  const all = mostPressingFirst(status.topologies ?? []);
  return [
    h("div", { class: "title" }, h("h1", {}, "Topologies"), searchBox("Name")),
    h("section", { class: "card" }, all.length ? paged(matching(all, (t) => [t.name]), topologyTable) : note("None is running.")),
  ];
}
