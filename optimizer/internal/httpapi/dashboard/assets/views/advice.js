import * as api from "../api.js";
import { byId, h, update } from "../dom.js";
import { count, figure, moment, rate } from "../format.js";
import { badge, card, note, paged, reasonList, topologyLink, withCode } from "../parts.js";
import { outcomeBadge } from "./history.js";

/** Those that can be approved come first. @param {Api["Proposal"][]} proposals */
export const waiting = (proposals) => proposals.filter((p) => !p.dismissed_until).toSorted((a, b) => Number(!!a.obstacle) - Number(!!b.obstacle));

/** @param {Api["Proposal"]} p */
const terms = (p) => h("dl", { class: "terms" },
  h("dt", {}, "Change"), h("dd", {}, p.change), h("dt", {}, "Gain"), h("dd", {}, p.benefit), h("dt", {}, "Cost"), h("dd", {}, p.cost),
  p.command && [h("dt", {}, "By hand"), h("dd", {}, h("code", {}, p.command))]);

/** @param {Api["Proposal"][]} proposals */
export const proposalCards = (proposals) => proposals.map((p) =>
  h("article", { class: "proposal", "data-key": `${p.policy} ${p.topology}` },
    h("div", {},
      h("h3", {}, p.topology ? topologyLink(p.topology) : "Hosts", " ", badge(p.policy, "plain"), h("span", { class: "note" }, ` as of ${moment(p.time)}`)),
      terms(p),
      h("details", {}, h("summary", {}, "Why"), reasonList(p.reasons)),
      note(p.dismissed_until && `Dismissed until ${moment(p.dismissed_until)}. `, withCode(p.obstacle ?? ""))),
    h("div", { class: "row" },
      h("button", { type: "button", class: "primary", "data-do": "approve", "data-id": p.id, disabled: !!p.obstacle }, "Approve"),
      !p.dismissed_until && h("button", { type: "button", "data-do": "dismiss", "data-id": p.id }, "Dismiss"))));

/** @param {string} key @param {string} topology @param {string} stage @param {string} since @param {string} text */
const outcome = (key, topology, stage, since, text) => h("article", { class: "outcome", "data-key": `${key} ${topology}` },
  h("h3", {}, topologyLink(topology), ` ${key} `, outcomeBadge(stage), h("span", { class: "note" }, ` since ${moment(since)}`)), withCode(text));

/** A search stands for its trials. @param {Api["Topology"]} t */
function searchOutcome({ name, tuning }) {
  const shownMillis = 15 * 60_000, s = tuning?.search;
  if (!tuning || !s || !(tuning.state === "searching" || Date.now() - Date.parse(s.ended ?? "") < shownMillis)) return [];
  const figures = (/** @type {Api["Figures"]} */ f) => `${rate(f.rate)} on ${figure(f.cores)} cores`;
  return outcome("tuning", name, tuning.state, s.ended ?? s.began, `It did ${figures(s.before)}. ${s.ended ? "After" : "Best so far"}: ${figures(s.after)}.`);
}

/** What is under way or has just ended, for wherever advice can be approved. @param {Api["Status"]} status @param {string} [only] a topology */
export function outcomes({ actions = [], topologies }, only) {
  const wanted = (/** @type {string} */ name) => !only || name === only, most = 20;
  const all = [
    ...actions.filter((a) => wanted(a.topology) && !a.id.startsWith("tune-"))
      .map((a) => outcome(a.id, a.topology, a.pending ? "ordered" : a.stage, a.since, a.reasons?.join(" ") ?? "")),
    ...(topologies ?? []).filter((t) => wanted(t.name)).flatMap(searchOutcome),
  ];
  return all.length > 0 && h("div", { "data-key": "outcomes" }, all.slice(0, most), all.length > most && note(`The history has ${all.length - most} more.`));
}

/** The dialog stands still while the page goes on changing, so what is approved is what was read. @param {Api["Proposal"]} p */
function confirmed(p) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  update(dialog,
    h("h2", { id: "question-title" }, `Change ${p.topology}?`), terms(p), note("It is measured afterwards, and undone if it does harm."),
    h("div", { class: "row" },
      h("button", { type: "button", value: "no", autofocus: true }, "Cancel"), h("button", { type: "button", value: "yes", class: "primary" }, "Carry it out")));
  dialog.returnValue = "";
  dialog.onclick = ({ target }) => target instanceof HTMLButtonElement ? dialog.close(target.value) : undefined;
  dialog.showModal();
  return /** @type {Promise<boolean>} */ (new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  }));
}

/** Carries out a button's order, and says what came of it. @param {string} what @param {string} id */
export async function decide(what, id) {
  try {
    if (what === "dismiss") {
      const p = await api.dismiss(id);
      return `The advice to ${p.policy} ${p.topology ?? "hosts"} is dismissed until ${moment(p.dismissed_until ?? "")}.`;
    }
    const p = (await api.advice()).proposals?.find((other) => other.id === id);
    if (!p) return "That advice has just changed or lapsed, and nothing was done.";
    if (!(await confirmed(p))) return "";
    const action = await api.approve(id);
    if (!action.id) return `Tuning acts on ${action.topology} from now on. This page shows how the search gets on.`;
    return `Action ${action.id} on ${action.topology} is ordered. This page shows what comes of it.`;
  } catch (error) {
    return error instanceof api.Refusal ? `Refused: ${error.message}` : "No answer came. The history shows whether it took effect.";
  }
}

/** @type {import("../app.js").View} */
export async function adviceView({ status, proposals }) {
  const open = waiting(proposals), dismissed = proposals.filter((p) => p.dismissed_until), done = outcomes(status);
  const none = status.stale ? "No advice is known." : "Nothing. Each topology's page says why it is left as it is.";
  return [
    h("h1", {}, "Advice"),
    done && card("Under way, or just ended", done),
    card("Waiting for you", open.length ? paged(open, proposalCards, 20) : note(none)),
    dismissed.length > 0 && card("Dismissed", h("details", {}, h("summary", {}, count(dismissed.length, "proposal")), proposalCards(dismissed))),
  ];
}
