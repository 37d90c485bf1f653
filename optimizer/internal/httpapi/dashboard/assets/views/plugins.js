import { h } from "../dom.js";
import { figure, moment, percent, unknown } from "../format.js";
import { age, badge, card, note, paged, table, tile, tiles, topologyLink, withCode } from "../parts.js";

/** @param {Api["Plugin"]} p */
const pluginRow = (p) => ({
  key: p.name,
  cells: [
    [h("b", {}, p.name), h("small", {}, p.summary)], p.kinds?.join(", "),
    badge(p.state, p.state === "running" ? "good" : p.state === "starting" ? "plain" : "bad"), figure(p.calls), figure(p.failures),
    [withCode(p.problem ?? ""), p.retry && h("small", {}, `It is tried again at ${moment(p.retry)}.`)],
  ],
});

/** @param {Api["Topology"]} t */
const reportingRow = ({ id, name, load }) => ({
  key: id,
  cells: [
    topologyLink(name),
    load?.source === "plugin" ? badge("metrics plugin", load.completeness < 1 ? "warn" : "good") : badge(load ? "Storm's statistics" : "none", "plain"),
    percent(load?.completeness), age(load?.age_secs),
  ],
});

/** @type {import("../app.js").View} */
export async function pluginsView({ status }) {
  const { plugins, reports, strategy_choice: choice } = status, topologies = status.topologies ?? [];
  const rejected = Object.entries(reports.rejected ?? {});
  return [
    h("h1", {}, "Plugins"),
    tiles(
      tile("Strategy", choice?.name ?? unknown, choice && (choice.name === choice.configured ? "as in storm.yaml" : `in place of ${choice.configured}`)),
      tile("Optimizer", status.version, `since ${moment(status.started)}; shim ${status.shim_version ?? unknown}`),
      tile("Reports accepted", figure(reports.accepted), "from the metrics plugin"),
      tile("Reports rejected", figure(rejected.reduce((sum, [, n]) => sum + n, 0)), rejected.map(([cause, n]) => `${n} ${cause}`).join(", "))),
    card("Strategies and scaling policies", plugins
      ? table(["Plugin", "Kind", "State", "#Calls", "#Failures", "Last problem"], plugins.map(pluginRow))
      : note("No plugin is installed. ", h("code", {}, "stormvane plugin new"), " starts one.")),
    card("Measurements",
      topologies.length ? paged(topologies, (page) => table(["Topology", "Source", "#Executors covered", "Measured"], page.map(reportingRow))) : note(status.stale ? "No topology is known." : "No topology runs."),
      reports.last_rejection && note(`The last rejection: ${reports.last_rejection}`)),
  ];
}
