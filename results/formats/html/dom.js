// Makes elements. All text enters the page here, and never as markup.
import { countText, printable } from "./text.js";

/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * @param {Element} parent
 * @param {Content} content
 */
export function append(parent, content) {
  if (Array.isArray(content)) for (const each of content) append(parent, each);
  else if (content) parent.append(typeof content === "string" ? printable(content) : content);
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
export function fill(parent, content) {
  parent.replaceChildren();
  append(parent, content);
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Content} content
 */
function populate(node, attributes, content) {
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined && value !== false) node.setAttribute(name, String(value));
  append(node, content);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function element(tag, attributes = {}, ...content) {
  return populate(document.createElement(tag), attributes, content);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function shape(tag, attributes = {}, ...content) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** @param {string} id An element of page.html. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Content} content
 * @param {() => void} act
 * @param {Attributes} attributes
 */
export function button(content, act, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, content);
  node.addEventListener("click", act);
  return node;
}

/**
 * A drop-down list, which is hidden where there is nothing to choose.
 * @param {string} label
 * @param {string[]} options
 */
export function chooser(label, options) {
  return element(
    "select",
    { "aria-label": label, hidden: options.length < 2 && "" },
    options.map((option) => element("option", {}, option)),
  );
}

/** @param {[string, Content][]} pairs Those with no content are left out. */
export function definitions(pairs) {
  return element(
    "dl",
    {},
    pairs.map(([term, content]) => content && [element("dt", {}, term), element("dd", {}, content)]),
  );
}

/** @param {Content[]} content */
export function aside(...content) {
  return element("p", { class: "aside" }, content);
}

/**
 * Draws the first items into `list`, and the rest on request, so that a long result stays quick and short.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T) => Content} draw
 * @returns {Content}
 */
export function fewAtFirst(list, items, first, draw) {
  let shown = 0;
  const more = button("", () => show(Math.max(shown, first)), { class: "more" });
  /** @param {number} count */
  function show(count) {
    append(list, items.slice(shown, shown + count).map(draw));
    shown += count;
    fill(more, `Show more (${countText(items.length - shown)} left)`);
    more.hidden = shown >= items.length;
  }
  show(first);
  return [list, more];
}
