import { chart, path } from "../chart.js";
import { h, svg } from "../dom.js";
import { count, executorCounts, figure, moment, rate } from "../format.js";
import { card, note, reasonList, table, withCode } from "../parts.js";

/** @param {Api["Front"]} front */
export function frontCard({ sizes = [], present, notes, pending, time }) {
  const title = "Pareto front";
  if (sizes.length === 0) return card(title, note(withCode(notes?.join(" ") ?? (pending ? "It is being worked out." : "There is none."))));
  const all = present ? [...sizes, present] : sizes;
  return card(title,
    chart(`${count(sizes.length, "size")} that no other beats in both rate and cost. The table below has them.`,
      { title: "worker-hours for a million tuples", label: figure, values: all.map((s) => s.worker_hours) },
      { title: "tuples a second", label: figure, values: all.map((s) => s.high), fromZero: true },
      ({ x, y }) => [
        svg("path", { class: "line thin", d: path(sizes.map((s) => ({ x: x(s.worker_hours), y: y(s.rate) }))) }),
        all.map((s) => svg("g", { class: s === present ? "point present" : "point" },
          svg("title", {}, `${count(s.workers, "worker")}; ${executorCounts(s.executors)}: ${rate(s.rate)}`),
          svg("line", { x1: x(s.worker_hours), x2: x(s.worker_hours), y1: y(s.low), y2: y(s.high) }),
          svg("circle", { cx: x(s.worker_hours), cy: y(s.rate), r: s === present ? 7 : 4.5 }),
          s === present ? svg("text", { x: x(s.worker_hours), y: y(s.rate) - 14, "text-anchor": "middle" }, "now")
            : sizes.length <= 12 && svg("text", { x: x(s.worker_hours) + 9, y: y(s.rate) + 13 }, sizes.length <= 4 ? count(s.workers, "worker") : s.workers))),
      ]),
    note(h("i", { class: "key local" }), "the best sizes, by workers", h("i", { class: "key remote" }), `the present one, as predicted at ${moment(time ?? "")}`),
    h("details", {}, h("summary", {}, "As a table"),
      table(["#Workers", "Executors", "#Rate", "#Interval", "Limited by"], all.map((s, i) => ({
        key: String(i),
        cells: [
          s.workers, [executorCounts(s.executors), h("small", {}, [s === present && "now", s.extrapolates && "beyond what was measured"].filter(Boolean).join(", "))],
          rate(s.rate), `${figure(s.low)} to ${figure(s.high)}`, s.limited_by,
        ],
      }))),
      reasonList(notes)));
}
