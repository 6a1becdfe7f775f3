// The filter: words that a row's ID must all hold, in either case. "-word" must not be there, and "is:word" is a
// verdict, "noted", "above" or "undecided".
import { isAboveCeiling, isInDoubt } from "./rows.js";

/**
 * @param {Entry} entry
 * @param {string} word
 * @returns {boolean}
 */
function hasWord(entry, word) {
  if (word.length > 1 && word.startsWith("-")) return !hasWord(entry, word.slice(1));
  if (word === "is:noted") return isInDoubt(entry);
  if (word === "is:above") return isAboveCeiling(entry);
  if (word === "is:undecided") return entry.may_hide_slowdown === true;
  const state = entry.error !== undefined ? "failed" : entry.skipped !== undefined ? "skipped" : entry.verdict;
  return word === `is:${state}` || entry.id.toLowerCase().includes(word);
}

/**
 * @param {string} text
 * @returns {Matcher}
 */
export function matcherOf(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return (entry) => words.every((word) => hasWord(entry, word));
}
