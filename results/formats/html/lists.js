// Helpers for lists that may be too long to spread into arguments.
import { isFigure } from "./text.js";

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/**
 * @template T
 * @param {T[]} items
 */
export function distinct(items) {
  return [...new Set(items)];
}

/**
 * The least and the greatest of the figures, which are NaN if there are none.
 * @param {(number | undefined)[]} values
 * @returns {[number, number]}
 */
export function extent(values) {
  const figures = values.filter(isFigure);
  return figures.length
    ? [figures.reduce((a, b) => Math.min(a, b)), figures.reduce((a, b) => Math.max(a, b))]
    : [NaN, NaN];
}

/** @param {number[]} values Those that are absent add nothing. */
export function sum(values) {
  return values.filter(isFigure).reduce((a, b) => a + b, 0);
}

/**
 * A file's context is not checked when it is read, so a list in it may be anything.
 * @template T
 * @param {T[] | undefined} list
 */
export function listIn(list) {
  return Array.isArray(list) ? list.filter(Boolean) : [];
}
