import * as api from "../api.js";
import { h } from "../dom.js";
import { count, figure, percent, some } from "../format.js";
import { age, badge, card, gauge, matching, note, paged, searchBox, table, topologyLink, withCode } from "../parts.js";
import { address } from "../place.js";

/** Those that need a look come first. */
const conditions = [
  "lost", "silent", "blocked", "hot", "blacklisted", "waking", "emptying", "drained", "working", "unmeasured", "idle", "released", "stale",
];

/** @param {Api["Node"]} node */
const workersOn = (node) => (node.tenants ?? []).reduce((sum, tenant) => sum + tenant.workers, 0);

/** @param {Api["Node"]} node */
const tenantsOf = (node) => node.tenants?.map((tenant) => tenant.topology) ?? [];

/** It is also the map's legend. @param {Api["Node"][]} nodes @param {string} chosen @param {string} search */
export function conditionFilter(nodes, chosen, search = "") {
  /** @param {string} condition @param {number} n */
  const chip = (condition, n) => h("a", { href: address("nodes", { condition, search }), "data-key": condition, "aria-current": !!chosen && condition === chosen && "true" },
    condition && h("i", { class: `cell ${condition}` }), `${figure(n)} ${condition || "in all"}`);
  const present = conditions.map((c) => ({ c, n: nodes.filter((node) => node.condition === c).length })).filter(({ c, n }) => n > 0 || c === chosen);
  return h("nav", { class: "chips", "aria-label": "Nodes by condition" }, chip("", nodes.length), present.map(({ c, n }) => chip(c, n)));
}

/** The cells are no stops for the keyboard, which has the table. @param {Api["Node"][]} nodes */
export function nodeMap(nodes) {
  const roomy = nodes.length <= 48;
  return h("div", { class: roomy ? "map roomy" : "map", "aria-hidden": "true" }, nodes.map((node) => {
    const load = `${node.condition}${node.cpu === undefined ? "" : `, CPU ${percent(node.cpu)}`}`, tenants = some(tenantsOf(node), 3) || "no workers";
    return h("a", { class: `cell ${node.condition}`, href: address("nodes", { search: node.host }), tabindex: -1, title: `${node.host}: ${load}; ${tenants}` },
      roomy && [h("b", {}, node.host), h("span", {}, load), h("span", {}, tenants)]);
  }));
}

/** @param {Api["Node"]} node */
const row = (node) => ({
  key: node.supervisor ?? node.host,
  cells: [
    [h("b", {}, node.host), node.rack && h("small", {}, node.rack)],
    [badge(node.condition, node.condition), node.reason && h("small", {}, withCode(node.reason))],
    gauge(node.cpu), gauge(node.memory), age(node.age_secs), node.supervisor && `${workersOn(node)} of ${node.slots}`,
    h("ul", { class: "plain" }, node.tenants?.map((t) =>
      h("li", {}, topologyLink(t.topology), h("span", { class: "note" }, ` ${count(t.workers, "worker")}, ${count(t.executors, "executor")}`)))),
    h("a", { href: address("history", { host: node.host }), "aria-label": `History of ${node.host}` }, "History"),
  ],
});

/** @type {import("../app.js").View} */
export async function nodesView({ query }) {
  const chosen = query.get("condition") ?? "";
  const found = matching((await api.cluster()).nodes ?? [], (node) => [node.host, node.rack ?? "", ...tenantsOf(node)]);
  const nodes = found.filter((node) => !chosen || node.condition === chosen);
  const ranked = nodes.toSorted((a, b) => conditions.indexOf(a.condition) - conditions.indexOf(b.condition));
  return [
    h("div", { class: "title" }, h("h1", {}, "Nodes"), searchBox("Host, rack or topology")),
    card("Map", conditionFilter(found, chosen, query.get("search") ?? ""), nodeMap(nodes),
      nodes.some((node) => node.condition === "unmeasured") && note("A node is measured once a worker with the metrics plugin runs on it.")),
    card("What runs where", paged(ranked, (page) => table(["Host", "Condition", "CPU", "Memory", "Measured", "#Slots", "Topologies", ""], page.map(row)))),
  ];
}
