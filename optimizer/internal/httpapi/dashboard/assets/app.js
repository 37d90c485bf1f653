// Shows the view that the address names, and keeps it fresh.

import * as api from "./api.js";
import { byId, h, update } from "./dom.js";
import { age, renewAges, withCode } from "./parts.js";
import { address, here, hereWith } from "./place.js";
import { adviceView, decide, waiting } from "./views/advice.js";
import { energyView } from "./views/energy.js";
import { historyView } from "./views/history.js";
import { nodesView } from "./views/nodes.js";
import { overviewView } from "./views/overview.js";
import { pluginsView } from "./views/plugins.js";
import { shadowView } from "./views/shadow.js";
import { signInView } from "./views/signin.js";
import { topologiesView } from "./views/topologies.js";
import { topologyView } from "./views/topology.js";
import { banners } from "./warnings.js";

/** @typedef {{status: Api["Status"], proposals: Api["Proposal"][], query: URLSearchParams}} Context */
/** @typedef {(context: Context) => Promise<import("./dom.js").Children>} View */

/** @type {Map<string, View>} */
const views = new Map([
  ["overview", overviewView], ["nodes", nodesView], ["topologies", topologiesView], ["topology", topologyView], ["advice", adviceView],
  ["history", historyView], ["energy", energyView], ["plugins", pluginsView], ["shadow", shadowView],
]);

const periodMillis = 3000;

// Only the latest refresh may draw, so that a slow reply never covers a newer view.
let latest = 0;
let timer = 0;
/** The last that the optimizer gave, for the tabs while it is away. @type {Context | undefined} */
let known;

/** @param {string} name */
const capitalized = (name) => name.charAt(0).toUpperCase() + name.slice(1);

/** @param {string} id @param {string} text */
function announce(id, text) {
  update(byId(id), withCode(text));
  byId(id).hidden = !text;
}

/** @param {string} current */
function tabs(current) {
  const open = waiting(known?.proposals ?? []).length;
  return [...views.keys()].filter((name) => name !== "topology" && (name !== "shadow" || known?.status.shadow_of)).map((name) =>
    h("a", { href: address(name), "aria-current": name === current.replace("topology", "topologies") && "page" },
      capitalized(name), name === "advice" && open > 0 && h("span", { class: "count" }, open)));
}

/** @param {string} key @param {import("./dom.js").Children} content */
function draw(key, content) {
  const main = byId("view");
  const moved = main.dataset.view !== undefined && main.dataset.view !== key;
  const hadFocus = main.contains(document.activeElement);
  update(main, h("div", { "data-key": key }, content));
  main.dataset.view = key;
  if (moved) scrollTo(0, 0);
  if (moved || (hadFocus && !main.contains(document.activeElement))) main.focus({ preventScroll: true });
}

/** @param {boolean} refused */
function askForToken(refused) {
  api.signOut();
  document.body.classList.remove("stale");
  for (const id of ["tabs", "freshness", "warnings"]) update(byId(id));
  announce("trouble", refused ? "The optimizer does not know that token." : "");
  draw("sign-in", signInView());
  byId("token").focus();
}

/** The trouble, if any, is why the view is not of the present. @param {string} view @param {URLSearchParams} query @param {string} trouble */
function frame(view, query, trouble) {
  update(byId("tabs"), tabs(view));
  document.title = `${query.get("name") ?? capitalized(view)} · Stormvane`;
  announce("trouble", trouble);
  document.body.classList.toggle("stale", trouble !== "");
}

/** @param {string} view @param {URLSearchParams} query @param {string} cause */
const unavailable = (view, query, cause) => [h("h1", {}, query.get("name") ?? capitalized(view)), h("p", { class: "banner warn" }, withCode(cause))];

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  if (!api.hasToken()) return askForToken(false);
  const { view, query } = here(), key = view + (query.get("name") ?? "");
  try {
    const [status, { proposals }] = await Promise.all([api.status(), api.advice()]);
    const context = { status, proposals: proposals ?? [], query }, round = status.last_round;
    const content = await (views.get(view) ?? overviewView)(context).catch((/** @type {Error} */ error) => {
      if (error instanceof api.Refusal) return unavailable(view, query, capitalized(error.message).replace(/\.?$/, "."));
      throw error;
    });
    if (turn !== latest) return;
    known = context;
    frame(view, query, status.stale ?? "");
    update(byId("freshness"), round ? ["Last round: ", age(round.age_secs)] : "No round yet",
      h("button", { type: "button", "data-do": "sign-out" }, "Sign out"));
    update(byId("warnings"), banners(status));
    draw(key, content);
  } catch (error) {
    if (turn !== latest) return;
    if (error instanceof api.Unauthorized) return askForToken(true);
    frame(view, query, "The optimizer does not answer, so nothing here is of the present. It starts and stops with Nimbus: " +
      "check that Nimbus runs on this host, or whether another has taken the lead. This page keeps trying.");
    if (byId("view").dataset.view !== key) draw(key, unavailable(view, query, "This view cannot be shown until the optimizer answers."));
  }
  // A tab that nobody looks at asks nothing.
  timer = setTimeout(() => document.hidden || refresh(), periodMillis);
}

function navigated() {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (token) {
    api.signIn(token);
    history.replaceState(null, "", address("overview"));
  }
  announce("notice", "");
  refresh();
}

addEventListener("hashchange", navigated);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== "search") return;
  history.replaceState(null, "", hereWith({ search: target.value }));
  clearTimeout(timer);
  latest++;
  timer = setTimeout(refresh, 150);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement || !document.getElementById("search")) return;
  event.preventDefault();
  byId("search").focus();
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("token"));
  api.signIn(input.value);
  input.value = "";
  refresh();
});
document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.do) return;
  if (target.dataset.do === "sign-out") api.signOut();
  else announce("notice", await decide(target.dataset.do, target.dataset.id ?? ""));
  refresh();
});
setInterval(renewAges, 1000);
navigated();
