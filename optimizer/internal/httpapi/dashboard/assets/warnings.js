// What holds for the whole cluster, and so stands above every view.

import { h } from "./dom.js";
import { count } from "./format.js";
import { reasonList } from "./parts.js";
import { address } from "./place.js";

/** @param {Api["Status"]} status */
export function banners(status) {
  const warnings = status.warnings ?? [];
  return [
    warnings.length > 0 && h("details", { class: "banner warn", "data-key": "warnings", open: warnings.length <= 3 },
      h("summary", {}, count(warnings.length, "warning")), reasonList(warnings)),
    status.pauses?.map((pause) => h("p", { class: "banner warn" },
      `Moves are paused for ${pause.topology ?? "all topologies"}, until `, h("code", {}, `stormvane resume ${pause.topology ?? ""}`.trim()), ".")),
    status.placed_by && h("p", { class: "banner" }, `${status.placed_by} places the workers. Stormvane measures, resizes and tunes.`),
    status.shadow_of && h("p", { class: "banner" },
      `Shadow mode: ${status.shadow_of} decides. `, h("a", { href: address("shadow") }, "Compare the plans")),
  ];
}
