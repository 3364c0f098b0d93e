// The model of a tab: a map from each entry in its history to the `sheet` that it shows, if any, and the `post` that
// led to it. promises.js says what a sheet is. A post has the `sheet` that was sent, and whether it `saves`.

import * as promises from "./promises.js";

/** For each kind of step, checks it and notes in `history` what it leaves. */
const FOLLOW = {
  opened(step, history) {
    history.set(step.now.entry, { sheet: promises.checkOpened(step) });
  },

  signedIn(step, history) {
    if (step.user === "bob") promises.checkNewUser(step);
    FOLLOW.opened(step, history);
  },

  untouched(step) {
    promises.checkUntouched(step);
  },

  edited(step, history) {
    const { was, now, sheet } = step;
    const shown = promises.checkEdited(step, sheet);
    if (step.isPosted) update(history, now, { post: { sheet: shown ?? { ...sheet, form: step.expected } } });
    // The work has moved on to the next entry.
    if (shown && now.entry !== was.entry) update(history, was, { sheet: { ...sheet, clean: sheet.form } });
    update(history, now, { sheet: shown });
  },

  call(step, history) {
    update(history, step.now, { sheet: promises.checkCall(step, step.sheet) });
  },

  save(step, history, world) {
    const { was, now, reloads } = step;
    const { sent, shown } = promises.checkSave(step, step.sheet, world);
    update(history, was, { sheet: sent });
    update(history, now, { sheet: shown });
    if (reloads || now.entry !== was.entry) update(history, now, { post: { sheet: sent, saves: true } });
  },

  reload(step, history, world) {
    if (!step.isPosted) FOLLOW.opened(step, history);
    else if (step.saves) FOLLOW.save(step, history, world);
    else update(history, step.now, { sheet: promises.checkRowsResent(step, step.sheet) });
  },

  back(step, history, world) {
    const { sheet } = history.get(step.was.previous) ?? {};
    update(history, step.now, { sheet: promises.checkBack(step, sheet, world) });
  },
};

const update = (history, { entry }, members) => history.set(entry, { ...history.get(entry), ...members });

/** Checks the step. Returns the history after it, and the sheet that it acted on. */
export function follow(facts, before, world) {
  const { sheet, post } = before.get(facts.was.entry) ?? {};
  // A reload of a post's answer sends that post again.
  const step = { sheet, ...facts, ...(facts.reloads && facts.isPosted && post) };
  const history = new Map(before);
  promises.checkAlways(step);
  FOLLOW[step.check](step, history, world);
  return { history, sheet: step.sheet };
}
