import * as api from "../api.js";
import { h } from "../dom.js";
import { count, figure, percent, predictedRate, rate, unknown } from "../format.js";
import { drawGraph, remoteShare } from "../graph.js";
import { badge, card, gauge, note, reasonList, table, tile, tiles } from "../parts.js";
import { address } from "../place.js";
import { proposalCards, waiting } from "./advice.js";
import { frontCard } from "./front.js";
import { recentDecisions } from "./history.js";
import { loadCard } from "./load.js";
import { healthOf } from "./topologies.js";
import { tuningCard } from "./tuning.js";

/** @param {Api["Graph"]} graph */
function remoteTile({ edges = [], topology: { prediction } }) {
  const measured = edges.filter((edge) => remoteShare(edge) !== undefined);
  if (measured.length === 0) return tile("Remote traffic", percent(prediction?.cross_worker), prediction && "leaves its worker, by the model");
  const [remote, all] = [measured.reduce((sum, e) => sum + (e.remote_rate ?? 0), 0), measured.reduce((sum, e) => sum + (e.rate ?? 0), 0)];
  return tile("Remote traffic", percent(remote / all), "leaves its worker, as measured");
}

/** @param {Api["Vertex"][]} components */
const busiestFirst = (components) => components.toSorted((a, b) => (b.busy ?? 0) - (a.busy ?? 0));

/** @param {Api["Graph"]} graph */
const graphCard = (graph) => card("Graph",
  h("div", { class: "scrolls tall", tabindex: 0, role: "group", "aria-label": "Graph" }, drawGraph(graph)),
  graph.edges?.some((edge) => edge.remote_rate !== undefined)
    ? note(h("i", { class: "key local" }), "within a worker", h("i", { class: "key remote" }), "between workers")
    : note("An edge shows how much of it leaves its worker once the metrics plugin has measured that."),
  h("details", {}, h("summary", {}, `As tables: ${count(graph.components?.length ?? 0, "component")}, the busiest first`),
    table(["Component", "Kind", "#Executors", "#Rate", "#Latency", "Busiest executor"], busiestFirst(graph.components ?? []).map((c) => ({
      key: c.id, cells: [c.id, c.kind, c.executors, rate(c.rate), c.latency_millis === undefined ? unknown : `${figure(c.latency_millis)} ms`, gauge(c.busy)],
    }))),
    table(["From", "To", "Grouping", "#Rate", "#Remote"], (graph.edges ?? []).map((e) => ({
      key: JSON.stringify([e.from, e.to]), cells: [e.from, e.to, e.groupings?.join(", "), rate(e.rate), percent(remoteShare(e))],
    })))));

/** @param {Api["Topology"]} t */
function whyCard(t) {
  /** @param {string} title @param {string[]} reasons */
  const part = (title, reasons) => reasons.length > 0 && h("div", { "data-key": title }, h("h3", {}, title), reasonList(reasons));
  return card("Why it runs this way",
    part("Placement", [t.status, ...(t.crash_loops ?? []).map((host) => `Its workers keep crashing on ${host}.`)]),
    part("Measurements", t.load?.notes ?? []),
    part("Relocation", t.advice?.reasons ?? []),
    part("Autoscaler", [...(t.scaling?.findings ?? []).map((finding) => finding.text), ...(t.scaling?.reasons ?? [])]));
}

/** @type {import("../app.js").View} */
export async function topologyView({ query, proposals }) {
  const name = query.get("name") || "?";
  const [graph, front, decisions] = await Promise.all([api.graph(name), api.front(name), recentDecisions({ topology: name }, 5)]);
  const t = graph.topology, { load, prediction } = t, open = waiting(proposals).filter((p) => p.topology === t.name);
  return [
    h("h1", {}, t.name, " ", badge(healthOf(t).text, healthOf(t).tone)),
    tiles(
      tile("Rate", rate(load?.rate), `${count(t.worker_count, "worker")}, ${count(t.executors, "executor")}`),
      tile("Latency", load?.latency ? `${figure(load.latency.median_millis)} ms` : unknown,
        load?.latency && `the median; 99% within ${figure(load.latency.p99_millis)} ms`),
      tile(load?.saturated ? "Bottleneck" : "Busiest", load?.bottleneck ?? unknown, load?.bottleneck && `${percent(load.utilization)} busy`),
      tile("Could sustain", prediction?.measured ? predictedRate(prediction) : unknown, prediction && `limited by ${prediction.limit}`),
      remoteTile(graph)),
    open.length > 0 && card("Advice", proposalCards(open)),
    graphCard(graph),
    h("div", { class: "halves", "data-key": "charts" }, loadCard(graph), frontCard(front)),
    t.tuning && tuningCard(t.tuning),
    whyCard(t),
    card("Latest decisions", decisions, note(h("a", { href: address("history", { topology: t.name }) }, "Its whole history"))),
  ];
}
