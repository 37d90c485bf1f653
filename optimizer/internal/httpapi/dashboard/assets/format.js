// Words for figures. What is unknown is a dash, never a zero.

const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: "morePrecision" });
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const calendar = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit" });

export const unknown = "–";

/** @param {number | undefined} value */
export const figure = (value) => (value === undefined ? unknown : (value < 1e4 ? exact : short).format(value));

/** @param {number | undefined} value */
export const rate = (value) => (value === undefined ? unknown : `${figure(value)}/s`);

/** @param {number | undefined} share */
export const percent = (share) => (share === undefined ? unknown : `${Math.round(100 * share)}%`);

/** @param {number} n @param {string} one @param {string} many */
export const count = (n, one, many = `${one}s`) => `${exact.format(n)} ${n === 1 ? one : many}`;

/** @param {number} wh */
export const wattHours = (wh) => (wh === 0 ? unknown : wh < 1000 ? `${figure(wh)} Wh` : `${exact.format(wh / 1000)} kWh`);

/** @param {string | number} time */
export function moment(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

/** @param {string} text @param {number} most */
export const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** @param {string[]} names @param {number} most */
export const some = (names, most) => names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

/** @param {Record<string, number> | null} executors */
export const executorCounts = (executors) => some(Object.entries(executors ?? {}).map(([id, n]) => `${id} × ${n}`), 12);

/** @param {Api["Prediction"]} p */
export const predictedRate = (p) => (p.measured ? rate(p.rate) : `${figure(p.rate)} × the declared load`);

/** @param {number} secs */
export function ago(secs) {
  if (secs < 120) return `${Math.max(0, Math.round(secs))} s ago`;
  return secs < 7200 ? `${Math.round(secs / 60)} min ago` : `${Math.round(secs / 3600)} h ago`;
}

/** The optimizer puts exact times into its sentences, as it does not know where its reader is. @param {string} text */
export const withLocalTimes = (text) => text.replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)/g, moment);

/** @param {number | undefined} millis */
export const duration = (millis) => (millis === undefined ? unknown : `${figure(millis)} ms`);
