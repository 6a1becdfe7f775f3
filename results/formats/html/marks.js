// A chart's marks: each has a tooltip, which the pointer or the arrow keys bring up.
import { byId, definitions, element, fill } from "./dom.js";

/** @type {WeakMap<Element, () => Tip>} */
const tips = new WeakMap();

/**
 * @template {Element} T
 * @param {T} node
 * @param {() => Tip} tip
 */
export function mark(node, tip) {
  node.classList.add("mark");
  tips.set(node, tip);
  return node;
}

/** @param {Element | null | undefined} node Anything but a mark puts the tooltip away. */
function showTip(node) {
  document.querySelector(".mark.current")?.classList.remove("current");
  const tooltip = byId("tooltip");
  const tip = node && tips.get(node)?.();
  fill(tooltip, !!tip && [element("strong", {}, tip.title), definitions(tip.facts)]);
  if (!tip) return;
  tooltip.append(...(tip.notes ?? []).map((note) => element("p", { class: "doubtful" }, note)));
  node.classList.add("current");

  const box = node.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const left = Math.min((box.left + box.right - tooltip.offsetWidth) / 2, clientWidth - tooltip.offsetWidth - 8);
  const fitsBelow = box.bottom + tooltip.offsetHeight + 16 < clientHeight;
  const top = fitsBelow ? box.bottom + 8 : box.top - tooltip.offsetHeight - 8;
  tooltip.style.translate = `${Math.max(left, 8) + scrollX}px ${Math.max(top, 8) + scrollY}px`;
}

/**
 * @param {HTMLElement} chart
 * @param {KeyboardEvent} event
 */
function moveAmongMarks(chart, event) {
  const marks = [...chart.querySelectorAll(".mark")];
  const at = marks.findIndex((each) => each.classList.contains("current"));
  const [back, on] = [Math.max(at - 1, 0), Math.min(at + 1, marks.length - 1)];
  const to = { ArrowLeft: back, ArrowUp: back, ArrowRight: on, ArrowDown: on, Home: 0, End: marks.length - 1 }[
    event.key
  ];
  if (to !== undefined) {
    event.preventDefault();
    marks[to]?.scrollIntoView({ block: "nearest" });
    showTip(marks[to]);
  } else if (event.key === "Enter") {
    marks[at]?.dispatchEvent(new Event("click"));
  } else if (event.key === "Escape") {
    showTip(null);
  }
}

/**
 * A box for marks. It is one stop of the Tab key, however many it holds.
 * @param {string} kind Its class.
 * @param {string} label
 */
export function chartBox(kind, label) {
  const chart = element("div", {
    class: `chart ${kind}`,
    tabindex: 0,
    role: "application",
    "aria-label": `${label}. The arrow keys read its rows.`,
  });
  chart.addEventListener("keydown", (event) => moveAmongMarks(chart, event));
  // Unlike pointerover, this does not fire when the keys scroll a chart under a resting pointer.
  for (const type of ["pointermove", "pointerdown"])
    chart.addEventListener(type, (event) => showTip(/** @type {Element} */ (event.target).closest(".mark")));
  chart.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && showTip(null));
  chart.addEventListener("blur", () => showTip(null));
  return chart;
}

export function hideTip() {
  showTip(null);
}
