// The columns of a result's table, which are the text table's.
import { aside, chooser, element } from "./dom.js";
import { distinct } from "./lists.js";
import {
  boundText,
  bytesPerCall,
  coreCycles,
  hasRanks,
  ifAny,
  isAboveCeiling,
  isGpu,
  isMeasured,
  notesOn,
  opsPerCall,
} from "./rows.js";
import { sortableTable } from "./table.js";
import { callsText, percentText } from "./text.js";

/** @typedef {(row: Row, branch: Branch) => number | string | undefined} Reading */

/**
 * A row that failed or was skipped shows no figure.
 * @param {string} heading
 * @param {Reading} read
 * @param {(value: number) => Content} [cell]
 * @returns {Column<Branch>}
 */
function figureColumn(heading, read, cell) {
  /** @param {Branch} branch */
  const value = (branch) => (isMeasured(branch.row) ? read(branch.row, branch) : undefined);
  return { heading, value, cell: cell && ((branch) => cell(Number(value(branch)))) };
}

/** @param {number} share */
function shareCell(share) {
  return element("span", { class: "share", style: `--share: ${Math.min(100 * share, 100)}%` }, percentText(share));
}

/**
 * @param {"cycle" | "nom. cycle"} unit
 * @param {(row: Row) => boolean} applies
 */
function rateColumns(unit, applies) {
  const keys = /** @type {const} */ ({ Reads: "reads_per_cycle", Ops: "ops_per_cycle", Writes: "writes_per_cycle" });
  return Object.entries(keys).map(([work, key]) =>
    figureColumn(`${work}/${unit}`, (row) => (applies(row) ? ifAny(row[key]) : NaN)),
  );
}

/** @param {Branch} branch */
function isInProgram(branch) {
  while (branch.parent) branch = branch.parent;
  return branch.row.kind === "region";
}

function cpuColumns() {
  return [
    figureColumn("%Total", (_, branch) => (isInProgram(branch) ? branch.cycles / branch.whole : NaN), shareCell),
    figureColumn(
      "%Parent",
      (row, { cycles, parent, whole }) => (row.kind === "region" ? cycles / (parent?.cycles ?? whole) : NaN),
      percentText,
    ),
    figureColumn("Cycles", (_, branch) => (isInProgram(branch) ? branch.cycles : NaN)),
    figureColumn("Cycles/call", coreCycles),
    figureColumn("±", (row) => row.spread, percentText),
    figureColumn("ns/call", (row) => (isGpu(row) ? NaN : row.ns_per_call)),
    ...rateColumns("cycle", (row) => !isGpu(row)),
    figureColumn("Ops/byte", (row) => row.roofline?.intensity),
    figureColumn("Bound", boundText),
    figureColumn("%Ceiling", (row) => row.roofline?.share, shareCell),
  ];
}

/** A GPU row has columns of its own, so that no figure of it stands under a heading of the CPU's. */
function gpuColumns() {
  /** @param {Row} row */
  const deviceNs = (row) => (isGpu(row) ? (row.ns_per_call ?? NaN) : NaN);
  return [
    figureColumn("Device ns/call", deviceNs),
    figureColumn("Queue ns/call", (row) => row.queue_ns_per_call),
    figureColumn("Total ms", (row) => (row.tracked ? (deviceNs(row) * (row.calls ?? NaN)) / 1e6 : NaN)),
    figureColumn("GB/s", (row) => bytesPerCall(row) / deviceNs(row)),
    figureColumn("Gop/s", (row) => opsPerCall(row) / deviceNs(row)),
    figureColumn("Nom. cycles/call", (row) => (isGpu(row) ? row.cycles_per_call : NaN)),
    ...rateColumns("nom. cycle", isGpu),
    figureColumn("Device", (row) => row.device),
  ];
}

function teamColumns() {
  return [
    figureColumn("Team wall ns", (row) => row.team?.wall_ns),
    figureColumn("Team core cycles", (row) => row.team?.core_cycles),
    figureColumn("Team GB/s", ({ team }) => ifAny((team?.reads_per_ns ?? NaN) + (team?.writes_per_ns ?? NaN))),
    figureColumn("Team Gop/s", (row) => ifAny(row.team?.ops_per_ns)),
  ];
}

/** A region's ranks differ in their totals. A benchmark chooses its own number of calls, and has none. */
function rankColumns() {
  const statistics = Object.entries(/** @type {const} */ ({ Min: "min", Mean: "mean", Max: "max" }));
  return [
    figureColumn("Ranks", (row) => row.ranks?.count, String),
    ...statistics.map(([name, key]) =>
      figureColumn(`${name} ns/call`, ({ ranks }) => (ranks?.[key].ns === undefined ? ranks?.[key].ns_per_call : NaN)),
    ),
    ...statistics.map(([name, key]) => figureColumn(`${name} ms`, ({ ranks }) => (ranks?.[key].ns ?? NaN) / 1e6)),
    figureColumn("Slowest rank", (row) => row.ranks?.slowest, String),
  ];
}

/**
 * A column for each event or each metric.
 * @param {Branch[]} branches
 * @param {"events" | "metrics"} key
 * @param {string} suffix
 */
function namedColumns(branches, key, suffix) {
  const names = distinct(branches.flatMap(({ row }) => Object.keys(row[key] ?? {})));
  return names.map((name) => figureColumn(name + suffix, (row) => row[key]?.[name]));
}

/**
 * @param {Branch[]} branches
 * @param {Matcher} matches
 * @param {Context} context
 * @returns {import("./table.js").Sheet<Branch>}
 */
function resultSheet(branches, matches, context) {
  /** @type {(branch: Branch | undefined) => boolean} */
  const isShownWithParents = (branch) => !branch || (matches(branch.row) && isShownWithParents(branch.parent));
  return {
    columns: [
      { heading: "Row", value: ({ row }) => row.id },
      figureColumn("Calls", (row) => row.calls, callsText),
      ...cpuColumns(),
      ...gpuColumns(),
      ...teamColumns(),
      figureColumn("IPC", (row) => row.ipc),
      ...(hasRanks(branches.map(({ row }) => row)) ? rankColumns() : []),
      ...namedColumns(branches, "events", "/call"),
      ...namedColumns(branches, "metrics", ""),
    ],
    // Away from its parent, only the whole ID says which row this is.
    name: ({ row, parent }, isInOrder) =>
      isInOrder && isShownWithParents(parent)
        ? element("span", { style: `--depth: ${row.path.length - 1}` }, row.name)
        : element("span", {}, row.id),
    remark: ({ row }) =>
      isMeasured(row) ? undefined : row.error === undefined ? `skipped: ${row.skipped}` : `failed: ${row.error}`,
    notes: ({ row }) => notesOn(row, context),
    tone: ({ row }) => (row.error !== undefined || isAboveCeiling(row) ? "bad" : isMeasured(row) ? undefined : "faint"),
  };
}

/**
 * @param {Tree[]} trees
 * @param {Context} context
 * @returns {View | undefined}
 */
export function resultTableView(trees, context) {
  if (!trees[0].branches.length) return undefined;
  const choice = chooser(
    "Thread",
    trees.map((tree) => tree.title),
  );
  const order = { direction: 1 };
  return {
    id: "table",
    title: "Table",
    about: "A heading sorts by its column.",
    controls: [choice],
    draw(matches) {
      const { branches } = trees[choice.selectedIndex];
      const shown = branches.filter(({ row }) => matches(row));
      return (
        shown.length > 0 && [
          sortableTable(resultSheet(branches, matches, context), shown, order),
          shown.some(({ row }) => row.roofline?.guessed) &&
            aside("A bound with a ? is a guess at the data's level or at the ops' type."),
          hasRanks(shown.map(({ row }) => row)) &&
            aside("Min, Mean and Max are over the ranks that have the row; in ms, they are of a rank's total."),
          shown.some(({ row }) => row.team) &&
            aside("The Team columns are for all threads together. Rates per cycle are per thread."),
        ]
      );
    },
  };
}
