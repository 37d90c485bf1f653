// Builds elements. A string only ever becomes a text node, so no name from the cluster can become markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @param {Element} element @param {Attributes} attributes @param {Children} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Children} children */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Children} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Gives an element new content by changing only what differs, so that focus, scrolling and typed text outlast an update.
 * @param {Element} target @param {Children} content
 */
export function update(target, ...content) {
  patchChildren(target, h("div", {}, content));
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/** @param {Element} old @param {Element} fresh */
function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  const keys = new Set(wanted.map(keyOf));
  for (const child of Array.from(old.childNodes)) {
    if (keyOf(child) !== null && !keys.has(keyOf(child))) child.remove();
  }
  const known = new Set([...old.childNodes].map(keyOf));
  /** @type {ChildNode | null} */
  let at = old.firstChild;
  for (const child of wanted) {
    if (!at || (keyOf(child) !== null && !known.has(keyOf(child)))) {
      old.insertBefore(child, at);
      continue;
    }
    const present = at;
    at = at.nextSibling;
    if (present.nodeName === child.nodeName && keyOf(present) === keyOf(child)) patch(present, child);
    else present.replaceWith(child);
  }
  while (at) {
    const left = at;
    at = at.nextSibling;
    left.remove();
  }
}

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    // Whether details are open is the reader's choice.
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLInputElement && old !== document.activeElement && fresh.hasAttribute("value")) old.value = old.defaultValue;
  patchChildren(old, fresh);
}
