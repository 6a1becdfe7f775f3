// Sorts benchmark cases into charts, and finds the axis that is their size. It reads their IDs, which have the same
// shape in Google Benchmark's files: the benchmark, and a step for each axis.
import { distinct, extent, groupBy } from "./lists.js";
import { COLOURS } from "./plot.js";
import { bytesPerCall, familyOf, heldBytes, ifAny, isGpu, isMeasured, workingSet } from "./rows.js";

/**
 * @typedef {object} Sweep
 * @property {string} title
 * @property {Row[]} rows Measured or not.
 * @property {(row: Row) => string} seriesOf
 * @property {{ name: string, isBytes: boolean, of: (row: Row) => number }} [size] Absent if the cases have one size.
 */

/** Numbers in a size axis change the working set at least this much. Words may name kernels, so they need more. */
const LEAST_GROWTH = { numbers: 1.4, words: 8 };

/** The memory that a case touched may differ this much by the stack and the harness's own pages alone. */
const STRAY_BYTES = 32 << 10;

/** @param {Row} row */
function stepsOf(row) {
  return row.name.split("/").slice(1);
}

/** @param {string} step Such as "n=1024", "n:1024" or "1024". */
function axisOf(step) {
  return step.match(/^(.*?)[=:]/)?.[1] ?? "";
}

/** @param {string} step */
function numberIn(step) {
  return Number(step.match(/(?:^|[=:])(\d+)$/)?.[1]);
}

/**
 * How an axis would serve as the size.
 * @param {Row[]} rows
 * @param {number} index
 * @param {(row: Row) => number} bytesOf
 */
function tryAxis(rows, index, bytesOf) {
  const byValue = groupBy(rows, (row) => stepsOf(row)[index]);
  const steps = [...byValue.keys()];
  const isNumeric = steps.every((step) => numberIn(step) >= 0);
  const [least, greatest] = extent([...byValue.values()].map((same) => extent(same.map(bytesOf))[1]));
  const growth = greatest / least >= LEAST_GROWTH[isNumeric ? "numbers" : "words"] ? greatest / least : 0;
  return { index, name: axisOf(steps[0]), growth, values: isNumeric ? steps.length : 0 };
}

/**
 * The axis that changes the working set most, or else the longest axis of numbers.
 * @param {Row[]} rows
 * @param {(row: Row) => number} bytesOf
 */
function sizeAxis(rows, bytesOf) {
  return (rows.length ? stepsOf(rows[0]) : [])
    .map((_, index) => tryAxis(rows, index, bytesOf))
    .filter((axis) => axis.name !== "threads" && (axis.growth > 0 || axis.values > 1))
    .sort((a, b) => b.growth - a.growth || b.values - a.values)
    .at(0);
}

/**
 * Cases that all declare the same bytes may still differ in the memory that they walk through.
 * @param {Row[]} rows
 */
function sizeMeasure(rows) {
  if (distinct(rows.map(bytesPerCall)).length !== 1 || isGpu(rows[0])) return workingSet;
  const [least, greatest] = extent(rows.map(heldBytes));
  return greatest - least > STRAY_BYTES || stepsOf(rows[0]).map(axisOf).includes("bytes") ? heldBytes : bytesPerCall;
}

/**
 * @param {Row[]} rows Of one benchmark.
 * @returns {Sweep[]} More than one where the series outnumber the colours.
 */
function sweepsOfFamily(rows) {
  const shared = stepsOf(rows[0]).map((step, index) => rows.every((row) => stepsOf(row)[index] === step) && step);
  const title = [familyOf(rows[0]), ...shared.filter(Boolean)].join("/");
  const measured = rows.filter(isMeasured);
  const bytesOf = sizeMeasure(measured);
  const axis = sizeAxis(measured, bytesOf);
  /** @param {Row} row */
  const seriesOf = (row) =>
    stepsOf(row)
      .filter((step, index) => index !== axis?.index && step !== shared[index])
      .join("/");
  if (!axis) return [{ title, rows, seriesOf }];

  /** @param {Row} row */
  const valueOf = (row) => ifAny(numberIn(stepsOf(row)[axis.index]));
  const isBytes = axis.growth > 0;
  const isOwnMeasure = !isBytes || (axis.name === "bytes" && axis.values > 0);
  const size = { name: axis.name, isBytes, of: isOwnMeasure ? valueOf : bytesOf };
  const order = new Map(distinct(rows.map(seriesOf)).map((series, index) => [series, index]));
  const parts = [...groupBy(rows, (row) => Math.floor((order.get(seriesOf(row)) ?? 0) / COLOURS)).values()];
  return parts.map((part, index) => ({
    title: parts.length > 1 ? `${title} (${index + 1} of ${parts.length})` : title,
    ...{ rows: part, seriesOf, size },
  }));
}

/**
 * @param {Row[]} rows
 * @returns {Sweep[]} Those with a size first. Benchmarks of one case share a chart.
 */
export function sweepsOf(rows) {
  const cases = rows.filter((row) => row.path.length === 1 && row.kind !== "region" && !row.tracked);
  const families = groupBy(cases, (row) => JSON.stringify([familyOf(row), row.device, stepsOf(row).map(axisOf)]));
  const lists = [...families.values()];
  const sweeps = lists.filter((list) => list.length > 1).flatMap(sweepsOfFamily);
  const lone = groupBy(lists.filter((list) => list.length === 1).flat(), (row) => row.device);
  for (const list of lone.values()) sweeps.push({ title: "Single cases", rows: list, seriesOf: (row) => row.name });
  return sweeps.filter((sweep) => sweep.rows.some(isMeasured)).sort((a, b) => Number(!a.size) - Number(!b.size));
}
