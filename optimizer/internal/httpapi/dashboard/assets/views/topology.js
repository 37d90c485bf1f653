import * as api from "../api.js";
import { h } from "../dom.js";
import { count, duration, moment, percent, rate, unknown } from "../format.js";
import { drawGraph, remoteShare } from "../graph.js";
import { age, card, gauge, note, reasonList, table, tile, tiles, withCode } from "../parts.js";
import { address } from "../place.js";
import { outcomes, proposalCards, waiting } from "./advice.js";
import { frontCard } from "./front.js";
import { recentDecisions } from "./history.js";
import { loadCard } from "./load.js";
import { stateBadge, tones } from "./topologies.js";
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
      key: c.id, cells: [c.id, c.kind, c.executors, rate(c.rate), duration(c.latency_millis), gauge(c.busy)],
    }))),
    table(["From", "To", "Grouping", "#Rate", "#Remote"], (graph.edges ?? []).map((e) => ({
      key: JSON.stringify([e.from, e.to]), cells: [e.from, e.to, e.groupings?.join(", "), rate(e.rate), percent(remoteShare(e))],
    })))));

/** @param {string} title @param {string[]} reasons */
const part = (title, reasons) => reasons.length > 0 && h("div", { "data-key": title }, h("h3", {}, title), reasonList(reasons));

/** The page's banner has said why a topology is stale. @param {Api["Topology"]} t */
function answer({ health, dismissals = [] }) {
  const problem = health.state === "stale" ? "Its present state is unknown." : health.problem ?? "Nothing is wrong: it keeps up with its input.";
  return h("p", { class: `banner answer ${tones[health.state]}`, "data-key": "answer" }, withCode(problem),
    dismissals.map((d) => ` The advice to ${d.policy} it is dismissed until ${moment(d.until)}.`), h("b", {}, withCode(health.remedy ?? "")));
}

/** It is as measured, like the state beside it. The model's figures are in the Pareto front. @param {Api["Load"] | undefined} load */
function headroomTile(load) {
  const most = 9;
  if (load?.headroom === undefined) return tile("Headroom", unknown);
  if (load.saturated) return tile("Headroom", "none", "at its present size");
  return load.headroom > most ? tile("Headroom", "over 10 ×", "its present rate")
    : tile("Headroom", `${percent(load.headroom)} more`, `up to about ${rate(load.rate * (1 + load.headroom))}`);
}

/** @param {Api["Goal"]} goal */
const goalTile = (goal) => tile("Goal", goal.target ? rate(goal.target) : "keep up",
  `${goal.latency_millis ? `within ${duration(goal.latency_millis)}, ` : ""}set ${moment(goal.since ?? "")}`);

/** @param {Api["Graph"]} graph */
function figures(graph) {
  const t = graph.topology, { load } = t;
  return h("div", { "data-key": "figures" },
    tiles(
      tile("Rate", rate(load?.rate), `${count(t.worker_count, "worker")}, ${count(t.executors, "executor")}`),
      t.goal && goalTile(t.goal),
      tile("Latency", duration(load?.latency?.median_millis), load?.latency && `the median; 99% within ${duration(load.latency.p99_millis)}`),
      tile(load?.saturated ? "Bottleneck" : "Busiest", load?.bottleneck ?? unknown, load?.bottleneck && `${percent(load.utilization)} busy`),
      headroomTile(load), remoteTile(graph)),
    load && note("Measured ", age(load.age_secs), "."));
}

/** @param {Api["Topology"]} t */
const diagnosisCard = ({ scaling, load, advice, status }) => card("Diagnosis",
  part("Findings", (scaling?.findings ?? []).map((finding) => finding.text)),
  part("Measurements", load?.notes ?? []),
  part("Autoscaler", scaling?.reasons ?? []),
  part("Placement", [status, ...(advice?.reasons ?? [])]));

/** @type {import("../app.js").View} */
export async function topologyView({ query, status, proposals }) {
  const name = query.get("name") || "?";
  const [graph, front, decisions] = await Promise.all([api.graph(name), api.front(name), recentDecisions({ topology: name }, 5)]);
  const t = graph.topology, open = waiting(proposals).filter((p) => p.topology === t.name), done = outcomes(status, t.name);
  return [
    h("h1", {}, t.name, " ", stateBadge(t)),
    answer(t),
    (open.length > 0 || done) && card("Advice", done, proposalCards(open)),
    figures(graph),
    diagnosisCard(t),
    t.tuning && tuningCard(t.tuning),
    graphCard(graph),
    h("div", { class: "halves", "data-key": "charts" }, loadCard(graph), frontCard(front)),
    card("Latest decisions", decisions, note(h("a", { href: address("history", { topology: t.name }) }, "Its whole history"))),
  ];
}
