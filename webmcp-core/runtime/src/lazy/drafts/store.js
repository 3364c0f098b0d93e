// The tab's drafts, oldest first.

import { address } from "../../dom.js";
import { storedDrafts } from "../../restore.js";
import { currentOwner, isCurrent } from "../../storage.js";
import { entered } from "./contents.js";

const KEPT = 30;

/** Saved values are kept only so that sending them again after Back is recognised as a retry. */
const SAVED_LIFETIME = 5 * 60_000;

/** How long a visitor whose session has ended has for signing in again. */
const SIGN_IN_TIME = 15 * 60_000;

/** @param {Draft} draft */
export const isSaved = (draft) => draft.submission === "saved" && draft.sent === entered(draft);

/** The current user's, as in storage, which may be blocked or full. @type {Draft[]} */
let drafts = [];

/** Not every browser has keys for history entries. There, entries with one address share their drafts. */
export const currentEntry = () => `${address()} ${Reflect.get(window, "navigation")?.currentEntry?.key}`;

export const allDrafts = () => drafts;

/** @param {string} owner */
const isNamed = (owner) => !!owner.split(" ")[0];

/**
 * A named visitor's unsaved work stays unused in storage while nobody is signed in.
 * @param {Draft} draft
 */
const awaitsSignIn = (draft) =>
  isNamed(draft.owner) && !isNamed(currentOwner()) && !isSaved(draft) && Date.now() < draft.time + SIGN_IN_TIME;

/**
 * Changes the drafts, and drops those of an earlier user.
 * @param {(drafts: Draft[]) => Draft[]} change
 */
export function update(change) {
  const kept = change(storedDrafts.get() ?? drafts)
    .filter((draft) => isCurrent(draft.owner) || awaitsSignIn(draft))
    .filter((draft) => !(isSaved(draft) && Date.now() > draft.time + SAVED_LIFETIME))
    .slice(-KEPT);
  drafts = kept.filter(({ owner }) => isCurrent(owner));
  // If the new drafts do not fit, older ones must not stand in for them.
  storedDrafts.set(undefined);
  if (kept.length) storedDrafts.set(kept);
}

/** Reads what other pages have stored. */
export const refresh = () => update((all) => all);

/**
 * @param {(draft: Draft) => unknown} test
 * @param {Partial<Draft>} changes
 */
export function amend(test, changes) {
  if (drafts.some(test)) update((all) => all.map((draft) => (test(draft) ? { ...draft, ...changes } : draft)));
}

/** @type {(draft: Draft, form: string) => boolean} */
const isHere = (draft, form) => draft.form === form && draft.entry === currentEntry();

/** @param {string} form */
export const draftHere = (form) => drafts.find((draft) => isHere(draft, form));

/**
 * Sets or deletes a form's draft for the current history entry.
 * @param {string} form
 * @param {Draft} [draft]
 */
export function keepHere(form, draft) {
  if (!draft && !draftHere(form)) return;
  update((all) => [...all.filter((other) => !isHere(other, form)), ...(draft ? [draft] : [])]);
}
