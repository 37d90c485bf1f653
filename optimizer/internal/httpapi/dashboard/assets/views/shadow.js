import * as api from "../api.js";
import { h } from "../dom.js";
import { count, executorCounts, moment, percent, predictedRate, unknown } from "../format.js";
import { matching, note, paged, searchBox, table, topologyLink } from "../parts.js";

/** @param {string} who @param {Api["Layout"]} layout @param {boolean} crowded */
function side(who, { workers = [], worker_count: all, host_count: hosts, prediction: p }, crowded = false) {
  const list = table(["Worker", "Executors"], workers.map((w) => ({ key: w.address, cells: [w.address, executorCounts(w.executors)] })));
  return h("div", {}, h("h3", {}, who),
    h("dl", { class: "terms" },
      h("dt", {}, "Size"), h("dd", {}, `${count(all, "worker")} on ${count(hosts, "host")}`),
      !crowded && [h("dt", {}, "Rate"), h("dd", {}, p ? `${predictedRate(p)}, limited by ${p.limit}` : unknown)],
      h("dt", {}, "Remote"), h("dd", {}, p ? `${percent(p.cross_worker)} leaves its worker, and ${percent(p.cross_node)} its node` : unknown)),
    h("details", { open: all <= 8 }, h("summary", {}, all > workers.length ? `The first ${workers.length} workers` : "Workers"), list));
}

/** @type {import("../app.js").View} */
export async function shadowView() {
  const { of, comparisons = [] } = await api.shadow();
  if (!of) return [h("h1", {}, "Shadow"), note("Stormvane decides by itself here: stormvane.shadow.of is not set.")];
  /** @param {Api["Comparison"]} c */
  const comparison = (c) => h("section", { class: "card", "data-key": c.topology },
    h("h2", {}, topologyLink(c.topology), " ", h("span", { class: "note" }, moment(c.time))),
    h("div", { class: "halves" }, side("Stormvane would have", c.ours, c.crowded), side(`${of.split(".").at(-1)} did`, c.theirs, c.crowded)),
    c.crowded && note("Other topologies changed in the same round, so the two rates cannot be compared."));
  return [
    h("div", { class: "title" }, h("h1", {}, "Shadow"), searchBox("Topology")),
    note("Each topology's last change, as both planned it. Only the other scheduler's plan ran. Rates and traffic are the model's predictions."),
    comparisons.length ? paged(matching(comparisons, (c) => [c.topology]), (page) => page.map(comparison), 10)
      : note("Nothing has been placed since the optimizer started. Submit or rebalance a topology."),
  ];
}
