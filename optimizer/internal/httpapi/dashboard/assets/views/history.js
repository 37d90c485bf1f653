import * as api from "../api.js";
import { h } from "../dom.js";
import { moment, some } from "../format.js";
import { badge, matching, note, paged, reasonList, searchBox, table, topologyLink, withCode } from "../parts.js";
import { address } from "../place.js";

/** @typedef {{first: Api["Entry"], last: Api["Entry"], steps: Api["Entry"][]}} Decision */

/** @param {string} outcome */
export function outcomeBadge(outcome) {
  if (["kept", "tuned", "applied", "released", "in use", "empty"].includes(outcome)) return badge(outcome, "good");
  if (["reverted", "not applied", "crash loop", "blocked"].includes(outcome)) return badge(outcome, "bad");
  return badge(outcome, ["abandoned", "reverting", "withdrawing", "shim"].includes(outcome) ? "warn" : "plain");
}

/** Joins the entries of each action, which stays where it began. The latest is first. @param {Api["Entry"][]} entries */
function decisionsIn(entries) {
  /** @type {Map<string, Decision>} */
  const decisions = new Map();
  for (const entry of entries) {
    // The first two are over in one round, and have the same action id each time that they hit a topology. An undrain has its drain's.
    const alone = ["repacked", "evicted", "undrained"].includes(entry.event);
    const key = alone ? entry.key : entry.action_id ?? entry.key;
    const d = decisions.get(key) ?? { first: entry, last: entry, steps: [] };
    // What a round did is a step of its action, and not the outcome.
    if (!entry.state) d.last = entry;
    d.steps.push(entry);
    decisions.set(key, d);
    const drain = entry.event === "undrained" && decisions.get(entry.action_id ?? "");
    if (drain && drain.last.event !== "empty") drain.last = { ...entry, event: "called off" };
  }
  return [...decisions.values()].reverse();
}

/** @param {Api["Entry"]} e */
const where = (e) => [e.from && `from ${some(e.from, 4)}`, e.to && `to ${some(e.to, 4)}`].filter(Boolean).join(" ");

/** @param {Decision} decision */
function row({ first, last, steps }) {
  // The event "drained" is only the order.
  const outcome = last.state ?? (last.action_id && (last.event === "drained" ? "ordered" : last.event));
  return {
    key: first.key,
    cells: [
      h("time", { datetime: first.time }, moment(first.time)), first.topology ? topologyLink(first.topology) : "",
      [h("b", {}, first.action_id ?? first.event), h("small", {}, where(first))], outcome && outcomeBadge(outcome),
      h("details", {}, h("summary", {}, withCode(last.reasons?.[0] ?? last.event)),
        steps.map((step) => [h("h4", {}, `${moment(step.time)} ${step.event} ${where(step)}`), reasonList(step.reasons)])),
    ],
  };
}

/** @param {Decision[]} decisions */
const decisionTable = (decisions) => table(["Time", "Topology", "Decision", "Outcome", "Why"], decisions.map(row));

/** A store that cannot be read costs only this part of a page. @param {Record<string, string>} filter @param {number} most */
export async function recentDecisions(filter, most) {
  try {
    const { entries } = await api.history({ ...filter, limit: String(6 * most) });
    return entries?.length ? decisionTable(decisionsIn(entries).slice(0, most)) : note("Nothing has happened yet.");
  } catch (error) {
    if (error instanceof api.Refusal) return note(`The history cannot be read: ${error.message}.`);
    throw error;
  }
}

/** @type {import("../app.js").View} */
export async function historyView({ query }) {
  const topology = query.get("topology") ?? "", host = query.get("host") ?? "", until = query.get("until") ?? "";
  const { entries, more, warning } = await api.history({ topology, host, until, limit: "300" });
  const decisions = matching(decisionsIn(entries ?? []), ({ steps }) =>
    steps.flatMap((e) => [e.topology ?? "", e.action_id ?? "", e.event, ...(e.from ?? []), ...(e.to ?? [])]));
  return [
    h("div", { class: "title" }, h("h1", {}, topology || host ? `History of ${topology || host}` : "History"), searchBox("Topology, host or action")),
    warning && h("p", { class: "banner warn", "data-key": "warning" }, warning),
    h("section", { class: "card" },
      entries?.length ? paged(decisions, decisionTable) : note("Nothing has happened yet."),
      note(until && [h("a", { href: address("history", { topology, host }) }, "Latest entries"), " "],
        more && h("a", { href: address("history", { topology, host, until: entries?.[0]?.time ?? "" }) }, "Older entries"))),
  ];
}
