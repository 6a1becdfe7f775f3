// The roofline: each row's ops per cycle against its ops per byte, under the ceilings of the machine.
import { aside, chooser, element, shape } from "./dom.js";
import { distinct, extent, groupBy } from "./lists.js";
import { mark } from "./marks.js";
import { legend, plot, symbol, thinned } from "./plot.js";
import {
  bytesPerCall,
  coreCycles,
  familyOf,
  ifAny,
  isAboveCeiling,
  isInDoubt,
  isMeasured,
  opsPerCall,
  tipOf,
} from "./rows.js";
import { logScale } from "./scales.js";
import { countText, numberText, roundText } from "./text.js";

/** @import { Frame } from "./plot.js" */
/** @typedef {{ name: string, rate: number }} Roof */
/** @typedef {{ flat: Roof[], sloped: Roof[] }} Roofs Ops per cycle and bytes per cycle, the highest first. */
/** @typedef {{ row: Row, intensity: number, rate: number }} RoofPoint */

const MOST_LEGEND_ENTRIES = 16;
const FLOOR_BELOW_ROOFS = 4;

/**
 * @param {TeamRoofs | undefined} team
 * @returns {Roofs}
 */
function roofsOf(team) {
  /** @param {Record<string, number>} rates */
  const sorted = (rates = {}) =>
    Object.entries(rates)
      .map(([name, rate]) => ({ name, rate }))
      .sort((a, b) => b.rate - a.rate);
  return { flat: sorted(team?.ops_per_cycle), sloped: sorted(team?.bytes_per_cycle) };
}

/**
 * In ops per cycle. It lies under its level's roof where reads or writes alone are the limit.
 * @param {RoofPoint} point
 */
function ownCeiling({ row: { roofline }, intensity }) {
  return ifAny(roofline?.ceiling) * (roofline?.bound === "compute" ? 1 : intensity);
}

/**
 * @param {Frame} frame
 * @param {Roofs} roofs
 * @param {Scale} across
 * @param {Scale} up
 */
function drawRoofs({ x, y, right, bottom }, { flat, sloped }, across, up) {
  const highest = flat[0]?.rate ?? up.high;
  const slopes = sloped.map(({ name, rate }, index) => {
    const [from, to] = [Math.max(across.low, up.low / rate), Math.min(across.high, highest / rate)];
    // Levels may be close, so their names are staggered, and their figures stand in the corner.
    const at = from * (to / from) ** (0.9 - (0.3 * index) / sloped.length);
    const key = { x: right - 4, y: bottom - 10 - 15 * (sloped.length - 1 - index), "text-anchor": "end" };
    return [
      shape("path", { d: `M${x(from)} ${y(from * rate)}L${x(to)} ${y(to * rate)}` }),
      shape("text", { x: x(at), y: y(at * rate) + 4, "text-anchor": "middle" }, name),
      shape("text", key, `${name} · ${roundText(rate)} B/cycle`),
    ];
  });
  const flats = flat.map(({ name, rate }, index) => {
    const isCrowded = index > 0 && y(rate) - y(flat[index - 1].rate) < 14;
    return [
      shape("path", { d: `M${x(Math.max(across.low, rate / (sloped[0]?.rate ?? Infinity)))} ${y(rate)}H${right}` }),
      shape(
        "text",
        { x: right, y: y(rate) + (isCrowded ? 13 : -4), "text-anchor": "end" },
        `${name} · ${roundText(rate)}`,
      ),
    ];
  });
  const parts = [...slopes, ...flats];
  return shape(
    "g",
    { class: "roofs" },
    parts.map(([line]) => line),
    parts.map(([, ...names]) => names),
  );
}

/**
 * @param {RoofPoint[]} points
 * @param {Roofs} roofs
 * @param {Map<string, number>} families Each one's series.
 * @param {Context} context
 */
function roofChart(points, roofs, families, context) {
  const { flat, sloped } = roofs;
  const ridges = flat.flatMap((top) => sloped.flatMap((side) => [top.rate / side.rate / 4, top.rate / side.rate]));
  const across = logScale(extent([...points.map((point) => point.intensity), ...ridges]));
  const up = logScale(extent([...[...points, ...flat].map((each) => each.rate), ...points.map(ownCeiling)]));
  /** @param {RoofPoint} point */
  const tip = (point) =>
    tipOf(point.row, context, [
      ["Ops/byte", numberText(point.intensity)],
      ["Ops/cycle", numberText(point.rate)],
      ["At its ceiling", numberText(ownCeiling(point))],
    ]);
  return plot("Roofline", { scale: across, title: "Ops/byte" }, { scale: up, title: "Ops/cycle" }, (frame) => ({
    before: [
      drawRoofs(frame, roofs, across, up),
      thinned(points, ({ row, intensity, rate }) => [
        frame.x(intensity),
        frame.y(rate),
        [isInDoubt(row), isAboveCeiling(row)],
      ]).map((point) => {
        const { row, intensity, rate } = point;
        const [x, y] = [frame.x(intensity), frame.y(rate)];
        return [
          isAboveCeiling(row) && shape("circle", { class: "above", cx: x, cy: y, r: 9 }),
          mark(symbol(families.get(familyOf(row)) ?? 0, x, y, isInDoubt(row)), () => tip(point)),
          ownCeiling(point) > 0 &&
            shape("path", { class: "own-ceiling", d: `M${x} ${y}V${frame.y(ownCeiling(point))}m-9 0h18` }),
        ];
      }),
    ],
  }));
}

/**
 * A few rows that wait on latency would squeeze all the others into a corner.
 * @param {RoofPoint[]} points
 * @param {Roofs} roofs
 */
function withoutStragglers(points, { flat, sloped }) {
  const [leastIntensity] = extent(points.map((point) => point.intensity));
  const floor =
    Math.min((sloped.at(-1)?.rate ?? 0) * leastIntensity, flat.at(-1)?.rate ?? Infinity) / FLOOR_BELOW_ROOFS;
  const kept = points.filter((point) => point.rate >= floor);
  return kept.length > points.length / 2 ? kept : points;
}

/**
 * @param {Result} result
 * @returns {View | undefined}
 */
export function rooflineView({ rows, context, roofs: teams }) {
  const all = rows
    .filter(isMeasured)
    .map((row) => ({ row, intensity: opsPerCall(row) / bytesPerCall(row), rate: opsPerCall(row) / coreCycles(row) }))
    .filter((point) => point.intensity > 0 && ifAny(point.rate) > 0);
  if (!all.length) return undefined;
  const families = new Map(distinct(all.map(({ row }) => familyOf(row))).map((family, index) => [family, index]));
  const groups = [...groupBy(all, ({ row }) => row.roofline?.threads ?? row.team?.threads ?? 1)]
    .sort((a, b) => a[0] - b[0])
    .map(([threads, points]) => ({
      name: threads === 1 ? "One core" : `${threads} threads, per thread`,
      ...{ points, roofs: roofsOf(teams?.[threads]) },
    }));
  const choice = chooser(
    "Ceilings",
    groups.map((group) => group.name),
  );
  return {
    id: "roofline",
    title: "Roofline",
    about: `Rows that declare both ops and bytes.${groups.length > 1 ? "" : ` ${groups[0].name}.`}`,
    controls: [choice],
    draw(matches) {
      const { roofs, points } = groups[choice.selectedIndex];
      const passed = points.filter(({ row }) => matches(row));
      const shown = withoutStragglers(passed, roofs);
      const names = distinct(shown.map(({ row }) => familyOf(row)));
      const above = shown.filter(({ row }) => isAboveCeiling(row)).length;
      return (
        shown.length > 0 &&
        element(
          "figure",
          { class: "card" },
          roofChart(shown, roofs, families, context),
          names.length <= MOST_LEGEND_ENTRIES && legend(names.map((name) => [name, families.get(name) ?? 0])),
          passed.length > shown.length &&
            aside(
              `Not drawn: ${countText(passed.length - shown.length, "row")} far below every ceiling, which the filter can single out.`,
            ),
          above > 0 && aside(`Ringed: ${countText(above, "row")} above the ceiling. The declared work may be wrong.`),
          shown.some((point) => ownCeiling(point) > 0) &&
            aside(
              "A slope is a level's best mix of reads and writes. Point at a row for its own ceiling, which may be lower.",
            ),
          !context.peaks &&
            aside(
              "This result has no ceilings. Measure them with ",
              element("code", {}, "percycle machine --peaks --out peaks.json"),
              ", and give that file to ",
              element("code", {}, "percycle report"),
              " too.",
            ),
        )
      );
    },
  };
}
