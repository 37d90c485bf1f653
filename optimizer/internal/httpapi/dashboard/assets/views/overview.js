import * as api from "../api.js";
import { h } from "../dom.js";
import { count, figure, unknown } from "../format.js";
import { age, card, note, tile, tiles } from "../parts.js";
import { address } from "../place.js";
import { outcomes, proposalCards, waiting } from "./advice.js";
import { recentDecisions } from "./history.js";
import { conditionFilter, nodeMap } from "./nodes.js";
import { mostPressingFirst, stateCounts, topologyTable } from "./topologies.js";

/** @param {string} view @param {string} text */
const more = (view, text) => note(h("a", { href: address(view) }, text));

/** @type {import("../app.js").View} */
export async function overviewView({ status, proposals }) {
  if (!status.last_round) return [h("h1", {}, "Overview"), note("Nothing is known of the cluster.")];
  const [cluster, decisions] = await Promise.all([api.cluster(), recentDecisions({}, 5)]);
  const nodes = cluster.nodes ?? [], topologies = mostPressingFirst(status.topologies ?? []), open = waiting(proposals);
  const measured = topologies.flatMap((t) => t.load ?? []), round = status.last_round, shown = 8;
  const done = outcomes(status);
  return [
    h("h1", {}, "Overview"),
    tiles(
      tile("Supervisors", figure(status.supervisors), `${figure(status.used_slots)} of ${count(status.slots, "slot")} in use`),
      tile("Topologies", topologies.length, stateCounts(topologies)),
      tile("Tuples a second", measured.length ? figure(measured.reduce((sum, load) => sum + load.rate, 0)) : unknown,
        measured.length > 0 && [`of ${count(measured.length, "topology", "topologies")}, `, age(Math.max(...measured.map((load) => load.age_secs)))]),
      tile("Last round", `${figure(round.millis)} ms`, `by ${status.strategy}, ${count(status.fallbacks, "fallback")} so far`)),
    card("Topologies", topologies.length ? topologyTable(topologies.slice(0, shown)) : note("None is running."),
      topologies.length > shown && more("topologies", `All ${topologies.length} topologies`)),
    (open.length > 0 || done) && card("Advice", done, proposalCards(open.slice(0, 2)), open.length > 2 && more("advice", `All ${open.length} proposals`)),
    card("Nodes", conditionFilter(nodes, ""), nodeMap(nodes)),
    card("Latest decisions", decisions, more("history", "The whole history")),
  ];
}
