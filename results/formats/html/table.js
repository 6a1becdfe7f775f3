// A table that sorts by any column. It shows a page of rows at a time, with the notes of those below them.
import { button, element, fill } from "./dom.js";
import { distinct } from "./lists.js";
import { countText, isFigure, numberText } from "./text.js";

/**
 * @template T
 * @typedef {object} TableSpec
 * @property {Column<T>[]} columns The first names the row.
 * @property {(item: T, isInOrder: boolean) => Content} name
 * @property {(item: T) => string | undefined} remark
 * @property {(item: T) => string[]} notes
 * @property {(item: T) => string | undefined} tone
 */

/** @typedef {{ heading?: string, direction: number }} Order The user's choice. It outlives a change of the filter. */

const PAGE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });

/** @param {unknown} value */
function isValue(value) {
  return isFigure(value) || typeof value === "string";
}

/**
 * Rows with no value come last in either direction.
 * @template T
 * @param {T[]} items
 * @param {Column<T>} column
 * @param {number} direction
 */
function sortedBy(items, column, direction) {
  const keyed = items.map((item) => ({ item, key: column.value(item) }));
  const present = keyed.filter(({ key }) => isValue(key));
  present.sort(({ key: a }, { key: b }) =>
    isFigure(a) && isFigure(b) ? direction * (a - b) : direction * collator.compare(String(a), String(b)),
  );
  return [...present, ...keyed.filter(({ key }) => !isValue(key))].map(({ item }) => item);
}

/**
 * @template T
 * @param {TableSpec<T>} spec
 * @param {T} item
 * @param {boolean} isInOrder
 * @param {Map<string, number>} footnotes
 */
function tableLine(spec, item, isInOrder, footnotes) {
  const cells = spec.columns.slice(1).map((column) => {
    const value = column.value(item);
    const content = isValue(value) && (column.cell?.(item) ?? (isFigure(value) ? numberText(value) : value));
    return element("td", {}, content);
  });
  // A row with no figures gives their room to its remark.
  const isBlank = cells.every((cell) => !cell.hasChildNodes());
  const references = spec.notes(item).map((note) => element("abbr", { title: note }, `[${footnotes.get(note)}]`));
  return element(
    "tr",
    { class: spec.tone(item) },
    element("th", { scope: "row" }, element("div", {}, spec.name(item, isInOrder), references)),
    !isBlank && cells,
    element("td", { class: "remarks", colspan: isBlank && cells.length + 1 }, spec.remark(item)),
  );
}

/**
 * A heading is often wider than its figures, so it may break before a slash.
 * @param {string} heading
 */
function breakable(heading) {
  return heading.split(/(?=\/)/).map((part, index) => [index > 0 && element("wbr"), part]);
}

/**
 * @param {(pages: number) => void} turn
 * @returns {{ node: HTMLElement, show: (first: number, count: number) => void }}
 */
function pager(turn) {
  const place = element("span", { role: "status" });
  const [back, on] = [button("Previous", () => turn(-1)), button("Next", () => turn(1))];
  const node = element("div", { class: "pager" }, place, back, on);
  return {
    node,
    show(first, count) {
      const last = Math.min(first + PAGE_ROWS, count);
      fill(place, `Rows ${countText(first + 1)} to ${countText(last)} of ${countText(count)}`);
      [node.hidden, back.disabled, on.disabled] = [count <= PAGE_ROWS, first === 0, last === count];
    },
  };
}

/**
 * @template T
 * @param {TableSpec<T>} whole Columns in which no item has a value are left out.
 * @param {T[]} items
 * @param {Order} order
 */
export function sortableTable(whole, items, order) {
  const columns = whole.columns.filter((column) => items.some((item) => isValue(column.value(item))));
  const [body, notes] = [element("tbody"), element("ol", { class: "footnotes" })];
  const headings = columns.map((column, index) =>
    element(
      "th",
      { scope: "col" },
      button(breakable(column.heading), () => choose(column.heading, index ? -1 : 1)),
    ),
  );
  const pages = pager((by) => show(first + by * PAGE_ROWS));
  let [sorted, first] = [items, 0];

  /** @param {number} from */
  function show(from) {
    first = from;
    const page = sorted.slice(first, first + PAGE_ROWS);
    const footnotes = new Map(distinct(page.flatMap(whole.notes)).map((note, index) => [note, index + 1]));
    fill(
      body,
      page.map((item) => tableLine({ ...whole, columns }, item, sorted === items, footnotes)),
    );
    fill(
      notes,
      [...footnotes.keys()].map((note) => element("li", {}, note)),
    );
    pages.show(first, items.length);
  }

  function sort() {
    const index = columns.findIndex((column) => column.heading === order.heading);
    sorted = index < 0 ? items : sortedBy(items, columns[index], order.direction);
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[index]?.setAttribute("aria-sort", order.direction > 0 ? "ascending" : "descending");
    show(0);
  }

  /**
   * A second press reverses the order, and a third brings back the file's.
   * @param {string} heading
   * @param {number} firstDirection
   */
  function choose(heading, firstDirection) {
    if (heading !== order.heading) Object.assign(order, { heading, direction: firstDirection });
    else if (order.direction === firstDirection) order.direction = -firstDirection;
    else order.heading = undefined;
    sort();
  }

  sort();
  const head = element("thead", {}, element("tr", {}, headings, element("td")));
  const scroller = element("div", { class: "scroller", tabindex: 0 }, element("table", {}, head, body));
  return element("div", { class: "card" }, pages.node, scroller, notes);
}
