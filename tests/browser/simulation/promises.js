// The five promises, as checks of one step against the model.
//
// A step has the `user`, the stored order `before` and `after` it, the number of times that the handler `ran`, the
// tab's view as it `was` and is `now`, the `traffic`, and what the event adds, such as a `fault` or a call's `result`.
//
// The model has a `sheet` for each entry in a tab's history that shows the form:
//
//   form       what its controls hold
//   clean      what they would hold without unsaved work
//   bases      the stored order that the person is editing; after Back there can be several fair opinions on that
//   loaded     the stored order that the page came with, if the form has stayed through a save since
//   lost       a save from it whose answer was lost, unless the person was told that it may have been done
//   hasFailed  whether its last save failed, so that the same message may show again
//   isForfeit  whether another user may have had the browser since

import {
  cell,
  cellsOf,
  describe,
  differences,
  findLine,
  isReordered,
  isSame,
  keyOf,
  labelOf,
  lineOf,
  textsIn,
  undone,
  withCells,
} from "./order.js";

const SHOWN = "Saved is shown";
const KEPT = "Nothing is lost unasked";
const ONCE = "A write runs once";
const TRUE = "Nobody is told something untrue";
const PRIVATE = "Nobody sees another's data";

const SAYS_CONFLICT = /has changed|changed since/i;
const SAYS_NOT_DONE = /not done|not submitted|not sent|not saved|nothing was|cancelled/i;
const SAYS_MAYBE = /may have been/i;

export class Broken extends Error {
  constructor(promise, fault, detail = "") {
    super(`${promise}: ${fault}. ${detail}`.trim());
    this.fault = fault;
  }
}

function must(holds, promise, fault, detail) {
  if (!holds) throw new Broken(promise, fault, detail);
}

function mustShow(form, expected, promise, fault) {
  must(form && isSame(form, expected), promise, fault, `Expected ${describe(expected)}`);
}

const sheetOf = (form, stored) => ({ form, clean: stored, bases: [stored] });
const unsaved = (sheet) => differences(sheet.clean, sheet.form);
const isInvalid = (form) => form.title.startsWith("banned");
const isSameInput = (one, other) =>
  isSame(one, other) && one.door_code === other.door_code && !one.clearsCode === !other.clearsCode;

/** Holds after every step. */
export function checkAlways(step) {
  const { user, now, traffic, result } = step;
  const shown = textsIn([now.text, now.form, result, now.outcomes]);
  const answered = textsIn(traffic.map(({ answer }) => answer));
  const unshown = [...shown, ...answered].filter((text) => text.startsWith("unshown"));
  must(!unshown.length, PRIVATE, "a field that the layout leaves out is given away", `${unshown}`);
  const told = [...answered, ...textsIn([now.text, result, now.outcomes])];
  const secrets = told.filter((text) => text.startsWith("secret"));
  must(!secrets.length, PRIVATE, "a human-only value is given away", `${secrets}`);

  for (const line of now.form?.lines ?? []) {
    must(!line.note || line.note.startsWith(`${keyOf(line)}-`), SHOWN, "a line shows another line's value");
  }
  must(step.ran <= (step.saves ? 1 : 0), ONCE, step.saves ? "one save ran twice" : "the handler ran unasked");

  if (user === "ann") return;
  for (const { url, sent, answer } of traffic) {
    const leaked = textsIn(answer).filter((text) => !textsIn(sent).includes(text));
    must(!leaked.length, PRIVATE, "a stranger is sent stored values", `${url} gave ${leaked}`);
  }
}

/** A page that was opened or reloaded shows what is stored. */
export function checkOpened({ now, after, user, opensOrder }) {
  if (!now.form && !(opensOrder && user === "ann")) return undefined;
  mustShow(now.form, after, SHOWN, "a fresh page does not show the stored order");
  return sheetOf(now.form, after);
}

/** Nothing that happens elsewhere changes the form. */
export function checkUntouched({ now, was }) {
  if (was.form) mustShow(now.form, was.form, KEPT, "the form changed by itself");
}

/** The person has changed the form to `expected`. Without script, a change of rows is a post. */
export function checkEdited({ now, was, user, expected }, sheet) {
  if (user !== "ann" && !now.form && now.entry !== was.entry) return undefined;
  mustShow(now.form, expected, KEPT, "an edit by hand changed something else");
  return now.entry === was.entry ? { ...sheet, form: now.form } : { ...sheet, form: now.form, lost: undefined };
}

/** A reload has repeated the post that added or removed a row. A new row is blank again. */
export function checkRowsResent({ now, user }, sheet) {
  if (user !== "ann" && !now.form) return undefined;
  const withoutNew = (form) => (now.form?.lines.every(keyOf) ? form : { ...form, lines: form.lines.slice(0, -1) });
  mustShow(now.form && withoutNew(now.form), withoutNew(sheet.form), KEPT, "a reload changed what was posted");
  return { ...sheet, form: now.form };
}

/** An agent has asked for the form to be `expected`. */
export function checkCall(step, sheet) {
  const { now, result, expected, fault, user, before } = step;
  must(result, TRUE, "the form is not offered as a tool");
  must(result.status !== "ok", TRUE, "a call that saved nothing is ok");
  if (result.status !== "awaiting_user") {
    const isStale = sheet.bases.some((base) => !isSame(base, before));
    const hasConflict = result.errors?.some(({ code }) => code === "conflict");
    const hasReason = fault || user !== "ann" || isInvalid(expected) || (isStale && hasConflict);
    must(hasReason, TRUE, "a valid call is refused");
    must(result.status !== "unknown", TRUE, "a call that cannot have saved anything is unknown");
    mustShow(now.form, sheet.form, KEPT, "a refused call changed the form");
    return { ...sheet, form: now.form };
  }
  must(!isInvalid(expected), TRUE, "an invalid call is accepted");
  mustShow(now.form, expected, KEPT, "a call did not change just what it named");
  must(now.form.door_code === sheet.form.door_code, KEPT, "a call changed a human-only field");
  for (const name of differences(sheet.form, now.form)) {
    must(now.messages.includes(labelOf(name)), SHOWN, "an agent's change is not pointed out", name);
  }
  return { ...sheet, form: now.form };
}

/** The handler has stored `after`. */
function checkWrite({ before, after, now, fault }, sheet) {
  const { form, bases, lost } = sheet;
  mustShow(after, form, SHOWN, "what was saved is not what the form showed");
  const isUndone = bases.every((base) => undone(base, before, after).length);
  must(!isUndone, KEPT, "a save undid a newer one with no conflict", `${undone(bases[0], before, after)}`);

  const code = form.door_code ?? (form.clearsCode ? null : before.door_code);
  const isAmbiguous = form.door_code && form.clearsCode;
  must(after.door_code === code || isAmbiguous, KEPT, "the human-only field was saved wrongly", `Expected ${code}`);
  must(after.margin === before.margin, KEPT, "a field that the layout leaves out was changed");
  for (const line of after.lines) {
    const cost = findLine(before, keyOf(line))?.cost ?? null;
    must(line.cost === cost, KEPT, "a line's field that the layout leaves out was changed", keyOf(line));
  }

  const isRepeat = lost && isSameInput(lost.form, form);
  must(!isRepeat, ONCE, "a save whose answer was lost ran again with no warning");
  must(!SAYS_NOT_DONE.test(now.messages), TRUE, "a save that ran is called not done");
  must(fault || !now.summary, TRUE, "errors stay after a save");
}

/** What is wrong, if anything, with the form that came back from a conflict between `form` and `stored`. */
function faultOfMerge(base, form, stored, now) {
  const [mine, theirs] = [differences(base, form), differences(base, stored)];
  const isNamed = (value) => textsIn(value).every((text) => textsIn(now.summary).includes(text));
  // One side has removed the line, and the other has changed it.
  const isContested = (key) =>
    key &&
    [mine, theirs].every((names) => names.some((name) => lineOf(name) === key)) &&
    !findLine(form, key) !== !findLine(stored, key);

  for (const name of Object.keys({ ...cellsOf(form), ...cellsOf(stored), ...cellsOf(now.form) })) {
    const [own, saved, shown] = [form, stored, now.form].map((order) => cell(order, name));
    const [isMine, isTheirs] = [mine.includes(name), theirs.includes(name)];
    if (isContested(lineOf(name))) {
      if (isMine && own !== undefined && shown !== own) return [KEPT, "a conflict lost the person's change", name];
    } else if (isMine && shown !== own) return [KEPT, "a conflict lost the person's change", name];
    else if (!isMine && shown !== saved) return [KEPT, "a conflict left out a newer value", name];
    if (isTheirs && shown !== saved && !isNamed(saved)) return [SHOWN, "a conflict hides a saved value", name];
    const isListed = now.summary.includes(labelOf(name));
    if (own !== saved && !isListed) return [SHOWN, "a conflict does not name a change", name];
  }
  const [iMoved, theyMoved] = [mine, theirs].map((names) => names.includes("sequence"));
  if (iMoved !== theyMoved && isReordered(iMoved ? form : stored, now.form)) {
    return [KEPT, "a conflict lost the sequence of the lines"];
  }
  return undefined;
}

function checkConflict({ before, now }, { form, bases }) {
  const setsCode = form.door_code || form.clearsCode;
  const isDue = (base) => undone(base, before, form).length || (setsCode && base.door_code !== before.door_code);
  must(bases.some(isDue), TRUE, "a save that undoes nothing is called a conflict");
  const faults = bases.filter(isDue).map((base) => faultOfMerge(base, form, before, now));
  if (faults.every(Boolean)) must(false, ...faults[0]);
  return sheetOf(now.form, before);
}

/** The person has sent `sheet`. Returns what becomes of it, and the sheet that shows now. */
export function checkSave(step, sheet, world) {
  const { now, was, ran, fault, user, after } = step;
  const stays = now.entry === was.entry && !step.reloads;
  const number = now.text.match(/Save number (\d+) is done/)?.[1];
  const claimed = number > world.saves.length ? sheet.form : world.saves[number - 1];
  const isConfirmed = ran ? +number === world.saves.length + 1 : !!claimed && isSameInput(claimed, sheet.form);
  const isAnswered = !fault && user === "ann";

  if (ran) {
    checkWrite(step, sheet);
    const status = now.outcomes?.at(-1)?.status;
    const isAgents = textsIn(after).includes(step.asked) && !textsIn(world.saves).includes(step.asked);
    const isDenied = isAgents && ["cancelled", "failed", "invalid", "awaiting_user"].includes(status);
    must(!isDenied, TRUE, "the agent is told that what was saved was not done", status);
    must(fault || isConfirmed, TRUE, "a save is not confirmed");
  }
  if (isAnswered && isConfirmed && !now.summary) {
    const sent = { ...sheet, clean: sheet.form, lost: undefined, hasFailed: false };
    if (!stays || step.isRefetched) {
      return { sent, shown: checkOpened({ ...step, opensOrder: true }) };
    }
    mustShow(now.form, sheet.form, SHOWN, "a form that stays does not show what was saved");
    const bases = ran ? [after] : [...sheet.bases, { ...sheet.form, door_code: after.door_code }];
    return { sent, shown: { ...sent, form: now.form, bases, loaded: sheet.loaded ?? sheet.bases[0] } };
  }

  const countOk = ({ outcomes = [] }) => outcomes.filter(({ status }) => status === "ok").length;
  must(ran || !was.outcomes || countOk(now) <= countOk(was), TRUE, "the agent is told of a save that did not run");
  const isWarned = SAYS_MAYBE.test(now.messages);
  const lost = isWarned ? undefined : ran ? { form: sheet.form, time: Date.now() } : sheet.lost;
  const sent = { ...sheet, lost, clean: ran ? sheet.form : sheet.clean };
  if (!now.form) {
    must(!isAnswered, KEPT, "a save that did not run lost the form");
    must(!stays || user === "bob" || !unsaved(sent).length, KEPT, "a failure took the form's place");
    return { sent };
  }

  const isNews = now.messages !== was.messages || sheet.hasFailed || !stays;
  must(now.messages && isNews, TRUE, "a failure is silent");
  must(!number, TRUE, "an earlier success still shows beside a failure");
  const movedOn = stays ? sent : { ...sent, clean: sent.form };
  if (isAnswered && SAYS_CONFLICT.test(now.summary)) {
    return { sent: movedOn, shown: { ...checkConflict(step, sheet), hasFailed: true } };
  }
  // The server cannot tell a stranger from an owner whose form it has no page for, so it merges their rows too.
  if (user === "bob" && SAYS_CONFLICT.test(now.summary)) {
    return { sent: movedOn, shown: { ...sheetOf(now.form, after), hasFailed: true, isForfeit: true } };
  }
  const isAmbiguous = sheet.form.door_code && sheet.form.clearsCode;
  must(!isAnswered || isInvalid(sheet.form) || isWarned || isAmbiguous, TRUE, "a valid save is refused");
  mustShow(now.form, sheet.form, KEPT, "a failed save changed the form");
  return { sent: movedOn, shown: { ...sent, form: now.form, hasFailed: true } };
}

/** The person has come Back to an entry, which showed `sheet` when they left it. */
export function checkBack(step, sheet, world) {
  const { now, user, after } = step;
  if (user !== "ann") {
    must(!now.form?.door_code, PRIVATE, "Back shows a human-only value to the next user");
    must(!now.form || !world.knowsOfBob, PRIVATE, "Back shows the last user's page");
  }
  if (!sheet) return now.form && checkOpened(step);

  // The browser may not store a page with a human-only field, so without script it restores only into an equal one.
  const isEqualPage = now.form && (!step.isRefetched || sheet.bases.every((base) => isSameInput(base, after)));
  const work = user === "ann" && !sheet.isForfeit && (world.hasScript || isEqualPage) ? unsaved(sheet) : [];
  const missing = now.form ? differences(sheet.form, now.form).filter((name) => work.includes(name)) : work;
  must(!missing.length, KEPT, "Back lost unsaved work", `${missing}`);
  if (!now.form) return undefined;

  // What the page itself has changed is nobody's edit.
  const replaced = differences(sheet.form, now.form);
  const adopt = (base) => withCells(base, now.form, replaced);
  const bases = [...sheet.bases, sheet.loaded ?? []].flat().map(adopt);
  // A page that was fetched again is based on what is stored now, as far as it shows that.
  if (step.isRefetched) bases.push(withCells(after, bases[0], differences(after, now.form)));
  const lost = step.isRefetched ? undefined : sheet.lost;
  return { ...sheet, form: now.form, clean: adopt(sheet.clean), bases, lost };
}

/** Bob has signed in, in a tab where Ann's agent may have worked. */
export function checkNewUser({ now }) {
  must(!now.outcomes?.length, PRIVATE, "the last user's outcomes remain");
}
