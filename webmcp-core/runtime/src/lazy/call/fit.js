// Cuts a result to the size that hosts take, as the server cuts its own.

import { page, t } from "../../page.js";
import { result, size } from "../../results.js";

/** Data with more lists than this many cuts can shorten is dropped. */
const MOST_CUTS = 100;

const limit = () => page().limit ?? 8192;

/** @param {Result} made */
export const fits = (made) => size(made) <= limit();

/**
 * The largest length, up to `most`, whose result fits.
 * @param {number} most
 * @param {(length: number) => Result} make
 */
export function largestFitting(most, make) {
  let [low, high] = [0, Math.min(most, limit())];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(make(middle))) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * The outermost lists that have items. A list's last item only counts once the lists inside it are empty.
 * @param {unknown} value
 * @param {string} path
 * @returns {{path: string, items: unknown[], bytes: number}[]}
 */
function listsIn(value, path) {
  if (typeof value !== "object" || !value) return [];
  if (!Array.isArray(value))
    return Object.entries(value).flatMap(([key, member]) => listsIn(member, `${path}.${key}`));
  const inner = value.length === 1 ? listsIn(value[0], `${path}[0]`) : [];
  return inner.length || !value.length ? inner : [{ path, items: value, bytes: size(value) }];
}

/**
 * Drops items from the ends of the data's largest lists until the result fits.
 * @template Data
 * @param {Data} whole
 * @param {(data: Data, omitted: Omitted) => Result} make
 * @param {(path: string) => boolean} [mayCut]
 * @returns {Result | undefined} nothing if that is not enough
 */
export function withFewerItems(whole, make, mayCut = () => true) {
  const data = structuredClone(whole);
  /** @type {Omitted} */
  let omitted = {};
  for (let cuts = 0; cuts < MOST_CUTS; cuts++) {
    const made = make(data, omitted);
    if (fits(made)) return made;
    const lists = listsIn(data, "data").filter(({ path }) => mayCut(path));
    if (!lists.length) break;
    const { path, items, bytes } = lists.reduce((first, second) =>
      second.bytes > first.bytes ? second : first,
    );

    // A byte of data is in a result twice, and may be escaped once. Several large lists share the loss.
    const goal = Math.min((size(made) - limit()) / 3, bytes / 2);
    const before = items.length;
    let taken = size(items.pop());
    while (taken < goal && items.length > 1) taken += size(items.pop());
    const remaining = Object.entries(omitted).filter(
      ([other]) => items.length || !other.startsWith(`${path}[`),
    );
    omitted = { ...Object.fromEntries(remaining), [path]: (omitted[path] ?? 0) + before - items.length };
  }
  return undefined;
}

/**
 * Gives up as little as it can: items of the data's lists, then all the data, then the end of the text.
 * @param {Result} whole
 * @returns {Result}
 */
export function fit(whole) {
  if (fits(whole)) return whole;
  const { status, text, data, omitted: earlier = {}, ...rest } = whole.structuredContent;
  const members = { ...rest, truncated: true };

  /** The server may have cut the same lists. @type {(data: unknown, omitted: Omitted) => Result} */
  const make = (data, omitted) => {
    const sums = Object.entries(omitted).map(([path, count]) => [path, count + (earlier[path] ?? 0)]);
    return result(status, text, { ...members, data, omitted: { ...earlier, ...Object.fromEntries(sums) } });
  };
  const shortened = data === undefined ? undefined : withFewerItems(data, make);
  if (shortened) return shortened;

  const said = data === undefined ? text : `${text} ${t("[cut: the data was too long]")}`;
  const withoutData = result(status, said, members);
  if (fits(withoutData)) return withoutData;

  const kept = size(members) < limit() / 2 ? members : { reason: rest.reason, truncated: true };
  const marker = t("[cut: the result was too long]");
  const cutAt = (/** @type {number} */ end) =>
    result(status, `${said.slice(0, end).replace(/\p{Surrogate}$/u, "")} ${marker}`, kept);
  return cutAt(largestFitting(said.length, cutAt));
}
