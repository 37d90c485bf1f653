import * as api from "../api.js";
import { h } from "../dom.js";
import { count, figure, moment, unknown } from "../format.js";
import { card, note, reasonList, tile, tiles } from "../parts.js";
import { address } from "../place.js";
import { proposalCards, waiting } from "./advice.js";
import { recentDecisions } from "./history.js";
import { conditionFilter, nodeMap } from "./nodes.js";
import { mostPressingFirst, topologyTable } from "./topologies.js";

/** @param {Api["Status"]} status */
function banners(status) {
  const warnings = status.warnings ?? [];
  return [
    !status.last_round && h("p", { class: "banner warn" }, "No round has come yet. That is normal just after a start, and on a standby Nimbus."),
    status.last_round && !status.leading && h("p", { class: "banner warn" },
      `The last round was at ${moment(status.last_round.time)}, so this Nimbus no longer leads. What follows is from then.`),
    status.placed_by && h("p", { class: "banner" }, `${status.placed_by} places the workers. Stormvane measures, resizes and tunes.`),
    status.shadow_of && h("p", { class: "banner" },
      `Shadow mode: ${status.shadow_of} decides. `, h("a", { href: address("shadow") }, "Compare the plans")),
    status.pauses?.map((pause) => h("p", { class: "banner warn" }, `Moves are paused for ${pause.topology ?? "all topologies"}.`)),
    warnings.length > 0 && h("details", { class: "banner warn", open: warnings.length <= 3 },
      h("summary", {}, count(warnings.length, "warning")), reasonList(warnings)),
  ];
}

/** @param {string} view @param {string} text */
const more = (view, text) => note(h("a", { href: address(view) }, text));

/** @type {import("../app.js").View} */
export async function overviewView({ status, proposals }) {
  const [cluster, decisions] = await Promise.all([api.cluster(), recentDecisions({}, 5)]);
  const nodes = cluster.nodes ?? [], topologies = mostPressingFirst(status.topologies ?? []), open = waiting(proposals);
  const measured = topologies.flatMap((t) => t.load ?? []), round = status.last_round, shown = 8;
  return [
    h("h1", {}, "Overview"),
    h("div", {}, banners(status)),
    tiles(
      tile("Supervisors", figure(status.supervisors), `${figure(status.used_slots)} of ${count(status.slots, "slot")} in use`),
      tile("Topologies", topologies.length, `${measured.filter((load) => load.saturated).length} saturated, ${topologies.filter((t) => t.waiting).length} waiting`),
      tile("Tuples a second", measured.length ? figure(measured.reduce((sum, load) => sum + load.rate, 0)) : unknown,
        `from ${count(measured.length, "measured topology", "measured topologies")}`),
      tile("Last round", round ? `${figure(round.millis)} ms` : unknown, round && `by ${status.strategy}, ${count(status.fallbacks, "fallback")} so far`)),
    card("Nodes", conditionFilter(nodes, ""), nodeMap(nodes)),
    open.length > 0 && card("Advice", proposalCards(open.slice(0, 2)), open.length > 2 && more("advice", `All ${open.length} proposals`)),
    card("Topologies", topologies.length ? topologyTable(topologies.slice(0, shown)) : note("None is running."),
      topologies.length > shown && more("topologies", `All ${topologies.length} topologies`)),
    card("Latest decisions", decisions, more("history", "The whole history")),
  ];
}
