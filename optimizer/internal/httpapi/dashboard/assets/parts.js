// The pieces that views are made of.

import { h } from "./dom.js";
import { ago, count, percent, unknown, withLocalTimes } from "./format.js";
import { address, here, hereWith } from "./place.js";

/** @import { Child, Children } from "./dom.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @param {string} title @param {Children} content */
export const card = (title, ...content) => h("section", { class: "card", "data-key": title }, h("h2", {}, title), content);

/** @param {Children} content */
export const note = (...content) => h("p", { class: "note" }, content);

/** @param {string} text @param {Tone | Api["Node"]["condition"]} tone */
export const badge = (text, tone) => h("span", { class: `badge ${tone}` }, text);

/** @param {string} label @param {Child} value @param {Child} detail */
export const tile = (label, value, detail = "") => h("div", { class: "tile" }, h("dt", {}, label), h("dd", {}, h("b", {}, value), h("small", {}, detail)));

/** @param {Children} content */
export const tiles = (...content) => h("dl", { class: "tiles" }, content);

/** Shows the optimizer's sentences, which have commands in backticks. @param {string} text */
export const withCode = (text) => withLocalTimes(text).split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", {}, part) : part));

/** @param {string[] | null | undefined} reasons */
export const reasonList = (reasons) => h("ul", { class: "reasons" }, reasons?.map((reason) => h("li", {}, withCode(reason))));

/** The age of a figure, which goes on growing if no newer one comes. @param {number | undefined} secs */
export const age = (secs) => (secs === undefined ? unknown : h("time", { "data-born": Date.now() - 1000 * secs }, ago(secs)));

export function renewAges() {
  for (const time of document.querySelectorAll("[data-born]")) time.textContent = ago((Date.now() - Number(time.getAttribute("data-born"))) / 1000);
}

/** @param {string} name */
export const topologyLink = (name) => h("a", { href: address("topology", { name }) }, name);

/** @param {number | undefined} share */
export function gauge(share) {
  if (share === undefined) return unknown;
  return h("span", { class: "gauge" }, h("meter", { value: share, low: 0.7, high: 0.9, optimum: 0, "aria-hidden": "true" }), percent(share));
}

/**
 * A heading that starts with # is over figures. On a phone each row is a block, whose cells carry their headings.
 * @param {string[]} headings @param {{key: string, cells: Children}[]} rows
 */
export function table(headings, rows) {
  /** @param {number} column */
  const style = (column) => ({ class: headings[column]?.startsWith("#") && "figure" });
  return h("div", { class: "scrolls" }, h("table", {},
    h("thead", {}, h("tr", {}, headings.map((heading, i) => h("th", { scope: "col", ...style(i) }, heading.replace(/^#/, ""))))),
    h("tbody", {}, rows.map(({ key, cells }) => h("tr", { "data-key": key },
      cells.map((cell, i) => h("td", { ...style(i), "data-heading": headings[i]?.replace(/^#/, "") }, cell)))))));
}

/** @param {string} label */
export const searchBox = (label) =>
  h("input", { type: "search", id: "search", "data-key": "search", "aria-label": label, placeholder: `${label}  ( / )`, value: searchText() });

const searchText = () => here().query.get("search") ?? "";

/** Keeps the items of which some name holds the text in the search box. @template Item @param {Item[]} items @param {(item: Item) => string[]} names */
export function matching(items, names) {
  const text = searchText().trim().toLowerCase();
  return text ? items.filter((item) => names(item).some((name) => name.toLowerCase().includes(text))) : items;
}

/** Shows one page of a list. @template Item @param {Item[]} items @param {(page: Item[]) => Child} show @param {number} size */
export function paged(items, show, size = 50) {
  if (items.length === 0) return note("Nothing matches.");
  const last = Math.ceil(items.length / size) - 1;
  const page = Math.max(0, Math.min(Math.trunc(Number(here().query.get("page"))) || 0, last));
  /** @param {string} label @param {number} to */
  const step = (label, to) =>
    h("a", { class: "button", href: hereWith({ page: Math.max(0, Math.min(to, last)) }), "aria-disabled": (to < 0 || to > last) && "true" }, label);
  return [
    show(items.slice(page * size, (page + 1) * size)),
    last > 0 && h("nav", { class: "pager", "aria-label": "Pages" },
      step("Previous", page - 1), `Page ${page + 1} of ${last + 1}, ${count(items.length, "row")}`, step("Next", page + 1)),
  ];
}
