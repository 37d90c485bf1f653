import { chart, path } from "../chart.js";
import { h, svg } from "../dom.js";
import { figure, rate } from "../format.js";
import { card, note } from "../parts.js";

const second = 1000, minute = 60 * second;
const steps = [5 * second, 15 * second, 30 * second, ...[1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440].map((n) => n * minute)];

/** @param {Api["Graph"]} graph */
export function loadCard({ input = [], forecast }) {
  const title = "Load and forecast", past = input.map((r) => ({ at: Date.parse(r.time), value: r.value })), last = past.at(-1);
  if (!last) return card(title, note("Its input has not been measured for a whole step yet."));
  // The forecast takes at most half the width, or a short past would be a sliver.
  const ahead = (forecast?.points ?? []).slice(0, Math.max(4, past.length)).map((p) => ({ ...p, at: Date.parse(p.time) })), next = ahead.at(-1);
  const step = Math.min(...past.slice(1).map((p, i) => p.at - (past[i]?.at ?? 0))), times = [...past, ...ahead].map((p) => p.at);
  const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: (next ?? last).at - Math.min(...times) < 5 * minute ? "medium" : "short" });
  return card(title,
    chart(`The input was last ${rate(last.value)}${next ? `, and is forecast to come to ${rate(next.value)}` : ""}.`,
      { title: "time", label: (at) => clock.format(at), values: times, steps },
      { title: "tuples a second", label: figure, values: [...past.map((p) => p.value), ...ahead.map((p) => p.high)], fromZero: true },
      ({ x, y }) => {
        /** @param {"value" | "low" | "high"} side */
        const line = (side) => [{ x: x(last.at), y: y(last.value) }, ...ahead.map((p) => ({ x: x(p.at), y: y(Math.max(0, p[side])) }))];
        return [
          next && svg("path", { class: "band", d: path([...line("high"), ...line("low").reverse()]) }),
          next && svg("path", { class: "line forecast", d: path(line("value")) }),
          svg("path", { class: "line", d: path(past.map((p, i) => ({ x: x(p.at), y: y(p.value), gap: p.at - (past[i - 1]?.at ?? 0) > step }))) }),
        ];
      }),
    forecast
      ? note(h("i", { class: "key local" }), "measured", h("i", { class: "key remote" }), `forecast by ${forecast.method}, with its 95% interval`)
      : note("There is no forecast: it needs more steps, and stormvane.forecast.enabled."));
}
