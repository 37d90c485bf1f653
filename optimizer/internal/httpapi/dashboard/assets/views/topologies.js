import { h } from "../dom.js";
import { figure, rate, unknown } from "../format.js";
import { age, badge, gauge, matching, note, paged, searchBox, table, topologyLink } from "../parts.js";

/** The most pressing come first. @type {Record<Api["Health"]["state"], import("../parts.js").Tone>} */
export const tones = {
  down: "bad", "partly down": "bad", crashing: "bad", silent: "bad", waiting: "bad", failing: "bad", saturated: "warn", "held back": "warn",
  changing: "plain", running: "good", inactive: "plain", unmeasured: "plain", stale: "plain",
};
const states = Object.keys(tones);

/** @param {Api["Topology"]} t */
export const stateBadge = ({ health }) => badge(health.state, tones[health.state] ?? "plain");

/** @param {Api["Topology"][]} topologies */
export const mostPressingFirst = (topologies) => topologies.toSorted((a, b) => states.indexOf(a.health.state) - states.indexOf(b.health.state));

/** @param {Api["Topology"][]} topologies */
export const stateCounts = (topologies) => states.flatMap((state) => {
  const n = topologies.filter((t) => t.health.state === state).length;
  return n > 0 ? `${n} ${state}` : [];
}).join(", ");

/** @param {Api["Topology"][]} topologies */
export const topologyTable = (topologies) =>
  table(["Topology", "State", "#Workers", "#Executors", "#Rate", "Busiest", "Its load", "Measured"], topologies.map((t) => ({
    key: t.id,
    cells: [
      topologyLink(t.name), stateBadge(t), figure(t.worker_count), figure(t.executors), rate(t.load?.rate),
      t.load?.bottleneck ?? unknown, gauge(t.load?.bottleneck ? t.load.utilization : undefined), age(t.load?.age_secs),
    ],
  })));

/** @type {import("../app.js").View} */
export async function topologiesView({ status }) {
  const all = mostPressingFirst(status.topologies ?? []);
  return [
    h("div", { class: "title" }, h("h1", {}, "Topologies"), searchBox("Name")),
    h("section", { class: "card" }, all.length ? paged(matching(all, (t) => [t.name]), topologyTable) : note(status.stale ? "None is known." : "None is running.")),
  ];
}
