// Where the reader is. All of it is in the address, so that any view can be bookmarked, and the browser's Back works.

export function here() {
  const [view = "", query = ""] = location.hash.replace(/^#\/?/, "").split("?");
  return { view: view || "overview", query: new URLSearchParams(query) };
}

/** @param {string} view @param {Record<string, string | number>} query */
export function address(view, query = {}) {
  const text = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))).toString();
  return `#/${view}${text && `?${text}`}`;
}

/** The present view with some values changed, on its first page unless they name another. @param {Record<string, string | number>} changes */
export function hereWith(changes) {
  const { view, query } = here();
  return address(view, { ...Object.fromEntries(query), page: "", ...changes });
}
