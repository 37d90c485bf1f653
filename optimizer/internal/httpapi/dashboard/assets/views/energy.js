import * as api from "../api.js";
import { h } from "../dom.js";
import { figure, moment, unknown, wattHours } from "../format.js";
import { badge, card, matching, note, paged, searchBox, table, tile, tiles } from "../parts.js";
import { hereWith } from "../place.js";

/** @param {Api["EnergyUse"]} use */
const row = (use) => ({
  key: use.name ?? "",
  cells: [
    h("b", {}, use.name), wattHours(use.measured_wh), wattHours(use.modelled_wh), wattHours(use.modelled_saved_wh),
    use.source ? `${figure(use.watts ?? 0)} W` : unknown, use.source && badge(use.source, use.source === "measured" ? "good" : "plain"),
  ],
});

/** @type {import("../app.js").View} */
export async function energyView({ query }) {
  const { total, since, until, hours, nodes, topologies } = await api.energy();
  const byHost = query.get("by") === "host", uses = matching((byHost ? nodes : topologies) ?? [], (use) => [use.name ?? ""]);
  return [
    h("div", { class: "title" }, h("h1", {}, "Energy"), searchBox("Name")),
    tiles(
      tile("Now", total.source ? `${figure(total.watts ?? 0)} W` : unknown, total.source),
      tile("Used, measured", wattHours(total.measured_wh), "by RAPL counters"),
      tile("Used, modelled", wattHours(total.modelled_wh), "by the power curves"),
      tile("Saved, modelled", wattHours(total.modelled_saved_wh), "by released hosts")),
    card("Who used it",
      h("nav", { class: "chips", "aria-label": "Energy by" },
        h("a", { href: hereWith({ by: "" }), "aria-current": !byHost && "true" }, "Topologies"),
        h("a", { href: hereWith({ by: "host" }), "aria-current": byHost && "true" }, "Hosts")),
      paged(uses, (page) => table([byHost ? "Host" : "Topology", "#Measured", "#Modelled", "#Saved, modelled", "#Now", "Source"], page.map(row))),
      note(since ? `Counted for ${hours < 1 ? `${Math.round(60 * hours)} min` : `${figure(hours)} hours`}, between ${moment(since)} and ${moment(until ?? since)}.`
        : "Nothing has been counted yet.")),
  ];
}
