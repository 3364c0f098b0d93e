// Orders as plain data, whether they are stored or stand in a form.
//
// Each text is used once and says who wrote it, as in `typed-7`. In a line it starts with that line's key, as in
// `r3-typed-7`. So a value can be followed wherever it turns up, and a line however it is moved or renamed.

export const LABELS = { title: "Title", remarks: "Remarks", urgent: "Urgent" };
const LINE_FIELDS = ["item", "note", "gift"];

/** All such texts in a value. */
export const textsIn = (value) =>
  JSON.stringify(value ?? "").match(/(stored|typed|banned|agent|colleague|secret|unshown)-\d+/g) ?? [];

export const keyOf = (line) => line.item?.split("-")[0];

/** The values that a form shows, under names such as `title` and `r3.note`. */
export function cellsOf(order) {
  const fields = Object.keys(LABELS).map((field) => [field, order[field]]);
  const ofLine = (line) => LINE_FIELDS.map((field) => [`${keyOf(line)}.${field}`, line[field]]);
  return Object.fromEntries([...fields, ...order.lines.flatMap(ofLine)]);
}

export const cell = (order, name) => cellsOf(order)[name];

/** The key of a cell's line, if it is in one. */
export const lineOf = (name) => name.match(/^(\w+)\./)?.[1];

export const labelOf = (name) => LABELS[name] ?? "Line";

export const findLine = (order, key) => order.lines.find((line) => keyOf(line) === key);

/** Whether the lines that both have stand in another sequence. */
export function isReordered(one, other) {
  const shared = (from, to) => from.lines.map(keyOf).filter((key) => findLine(to, key));
  return `${shared(one, other)}` !== `${shared(other, one)}`;
}

/** The names of the cells that differ, and `sequence` if lines have moved. */
export function differences(one, other) {
  const [first, second] = [cellsOf(one), cellsOf(other)];
  const names = Object.keys({ ...first, ...second }).filter((name) => first[name] !== second[name]);
  const hasDouble = !names.length && one.lines.length !== other.lines.length;
  return isReordered(one, other) || hasDouble ? [...names, "sequence"] : names;
}

export const isSame = (one, other) => !differences(one, other).length;

/** What has changed from `base` to `stored`, and would be undone by saving `form`. */
export function undone(base, stored, form) {
  const replaced = differences(stored, form);
  return differences(base, stored).filter((name) => replaced.includes(name));
}

/** A copy of `order` in which these cells are as in `source`. */
export function withCells(order, source, names) {
  const copy = structuredClone(order);
  for (const name of names.filter((name) => name !== "sequence")) {
    const [key, field] = name.split(".");
    const [own, theirs] = [findLine(copy, key), findLine(source, key)];
    if (!field) copy[name] = source[name];
    else if (own && theirs) own[field] = theirs[field];
    else if (theirs) copy.lines.splice(source.lines.indexOf(theirs), 0, { ...theirs });
    else if (own) copy.lines.splice(copy.lines.indexOf(own), 1);
  }
  const place = (line) => source.lines.indexOf(findLine(source, keyOf(line)));
  if (names.includes("sequence")) copy.lines.sort((one, other) => place(one) - place(other));
  return copy;
}

/** One line of text, for a failure's report. */
export function describe(order) {
  const values = ({ lines: _lines, ...fields }) =>
    Object.entries(fields).flatMap(([name, value]) => (value === true ? name : value || []));
  return [values(order).join(" "), ...order.lines.map((line) => `[${values(line).join(" ")}]`)].join(" ");
}
