// Picks one of the forms that a list repeats for each of its rows. The inspector uses this too.

const ROWS_IN_ERROR = 40;

/** @param {unknown} text */
const loose = (text) => `${text ?? ""}`.trim().toLowerCase();

/**
 * @param {{key: string, label: string}[]} rows
 * @param {unknown} value a row's key or its label
 * @returns {number} the row's index, or -1 if the value names none or several
 */
export function pickRow(rows, value) {
  if (value === undefined || value === null) return -1;
  const exact = rows.findIndex(({ key }) => key === `${value}`);
  if (exact >= 0 || !loose(value)) return exact;
  const alike = rows.filter(({ key, label }) => loose(key) === loose(value) || loose(label) === loose(value));
  return alike.every(({ key }) => key === alike[0].key) ? rows.indexOf(alike[0]) : -1;
}

/** @param {{key: string, label: string}} row */
export const caption = ({ key, label }) => (label && label !== key ? `${key} (${label})` : key);

/**
 * The rows to choose from, for an error.
 * @param {{key: string, label: string}[]} rows
 */
export function listRows(rows) {
  const captions = rows.map(caption);
  if (captions.length > ROWS_IN_ERROR) captions.splice(ROWS_IN_ERROR, Infinity, "…");
  return captions.join(", ");
}
