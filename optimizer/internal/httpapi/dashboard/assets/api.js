// Calls the API. The token stays in this tab's storage and is never a cookie, so no other page can make the browser send it.

const tokenKey = "stormvane.token";

export class Unauthorized extends Error {}

/** The optimizer answered, and said why not. */
export class Refusal extends Error {}

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/** @param {string} token */
export function signIn(token) {
  // A header cannot hold anything else.
  sessionStorage.setItem(tokenKey, token.replace(/[^!-~]/g, ""));
}

export const signOut = () => sessionStorage.removeItem(tokenKey);

/** @template Reply @param {string} method @param {string} path @returns {Promise<Reply>} */
async function call(method, path) {
  const response = await fetch(`api/v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}` },
    signal: AbortSignal.timeout(10_000),
  });
  if (response.status === 401) throw new Unauthorized();
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error);
  return reply;
}

const part = encodeURIComponent;

/** @type {() => Promise<Api["Status"]>} */
export const status = () => call("GET", "status");
/** @type {() => Promise<Api["Cluster"]>} */
export const cluster = () => call("GET", "cluster");
/** @type {() => Promise<Api["Proposals"]>} */
export const advice = () => call("GET", "advice");
/** @type {() => Promise<Api["Energy"]>} */
export const energy = () => call("GET", "energy");
/** @type {() => Promise<Api["Shadow"]>} */
export const shadow = () => call("GET", "shadow");
/** @type {(topology: string) => Promise<Api["Graph"]>} */
export const graph = (topology) => call("GET", `topologies/${part(topology)}/graph`);
/** @type {(topology: string) => Promise<Api["Front"]>} */
export const front = (topology) => call("GET", `topologies/${part(topology)}/front`);
/** @type {(query: Record<string, string>) => Promise<Api["History"]>} */
export const history = (query) => call("GET", `history?${new URLSearchParams(query)}`);
/** @type {(id: string) => Promise<Api["Action"]>} */
export const approve = (id) => call("POST", `advice/${part(id)}/approve`);
/** @type {(id: string) => Promise<Api["Proposal"]>} */
export const dismiss = (id) => call("POST", `advice/${part(id)}/dismiss`);
