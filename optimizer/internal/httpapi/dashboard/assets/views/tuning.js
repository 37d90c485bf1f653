import { h } from "../dom.js";
import { count, duration, figure, moment, rate } from "../format.js";
import { badge, card, note, reasonList, table } from "../parts.js";

/** @param {Api["Search"]} search */
const result = (search) => [
  table(["Setting", "#Rate", "#Cores", "#Latency", "#99th percentile"],
    [{ key: "Before", f: search.before }, { key: search.ended ? "After" : "Best so far", f: search.after }].map(({ key, f }) => ({
      key, cells: [key, rate(f.rate), figure(f.cores), duration(f.latency_millis), duration(f.p99_millis)],
    }))),
  note(`${count(search.trials, "trial")} from ${moment(search.began)}, ${count(search.restarts, "restart")} of each worker.`),
];

/** @param {string} title @param {string} from @param {string} to @param {Api["Change"][] | null | undefined} list */
const changes = (title, from, to, list) => !!list?.length && h("div", { "data-key": title }, h("h3", {}, title),
  table(["Setting", from, to], list.map((c) => ({ key: c.setting, cells: [c.setting, c.from, c.to] }))));

/** @param {Api["Tuning"]} t */
export const tuningCard = (t) => card("Tuning",
  h("p", {}, badge(t.state, t.state === "tuned" ? "good" : "plain"),
    !!t.window && ` Each spout executor has at most ${count(t.window, "tuple")} in flight.`),
  t.search && result(t.search),
  reasonList([...(t.wastes ?? []), ...(t.reasons ?? [])]),
  changes("Changed", "Its owner's", "Now", t.changed),
  changes("The next trial", "Now", "Then", t.next),
  !!t.requests?.length && h("details", {}, h("summary", {}, `${count(t.requests.length, "request")} could be sized better`),
    changes("Requests, by its peaks", "Now", "Advised", t.requests)));
