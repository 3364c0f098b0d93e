// Keeps what the visitor does while an answer is on its way: their typing, and their next submission.

import { defaultsOf, filling } from "../../controls.js";
import { all, on, pause } from "../../dom.js";
import { isWrite, registry } from "../../state.js";
import { hasUnsentTyping } from "../../work.js";
import { retractSuccess } from "./failure.js";
import { basisOf, changedFields, entriesOf, put, successorOf, track } from "./typing.js";

/** @import { Entries } from "./typing.js" */

/**
 * @typedef {object} Submission
 * @property {HTMLFormElement} form
 * @property {Entries} entries
 * @property {string} button tells the submitter from the form's other buttons; empty if there was none
 */

/** @typedef {Submission & {later: ReturnType<typeof track>}} Held `later` has the changes since the click. */

/** The writes that are on their way. @type {Set<{sent: Submission, target: Element, held: Held[]}>} */
const writes = new Set();

/** Each form's latest submission, until a request is made of it. @type {WeakMap<Element, Submission>} */
const submitted = new WeakMap();

/** @param {Element | null} button */
const describe = (button) =>
  button ? JSON.stringify(["name", "value", "formaction"].map((name) => button.getAttribute(name))) : "";

/**
 * @param {Submission} first
 * @param {Submission} second
 */
const isSame = (first, second) =>
  first.form === second.form && first.button === second.button && !changedFields(first.entries, second.entries).size;

/**
 * Holds a submission back if a write on its way is from the same form, or will replace it.
 * @param {SubmitEvent} event
 * @returns {boolean} whether it must not be sent now
 */
export function hold({ target, submitter }) {
  const form = registry.forms.get(target)?.form;
  if (!form) return false;
  const submission = { form, entries: entriesOf(form), button: describe(submitter) };
  const write = [...writes].find(
    ({ sent, target }) => sent.form === form || (target !== document.body && target.contains(form)),
  );
  if (!write) submitted.set(form, submission);
  else if (![write.sent, ...write.held].some((other) => isSame(other, submission)))
    write.held.push({ ...submission, later: track(form, submission.entries) });
  return !!write;
}

/**
 * Sends a submission that was held back, with the values that it had at the click.
 * @param {Held} held
 */
function release({ form: old, entries, button, later }) {
  const form = successorOf(old);
  if (!form) return;
  const now = entriesOf(form);
  put(form, entries, later.fields());
  window.htmx?.process(form);
  // htmx 2 learns of the submitter only from a click.
  const buttons = all("button:not([type=button],[type=reset]),[type=submit],[type=image]", form);
  if (button) buttons.find((other) => describe(other) === button)?.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
  put(form, now, later.fields());
}

/**
 * Follows a request whose answer may replace forms.
 * @param {Element} target where the answer is expected to go
 * @param {FormTool} [tool] the one whose form it submits
 * @returns {Flight}
 */
export function follow(target, tool) {
  const form = tool?.form;
  const sent = form && (submitted.get(form) ?? { form, entries: entriesOf(form), button: "" });
  if (form) submitted.delete(form);
  /** @type {Held[]} */
  const held = [];
  const write = sent && tool && isWrite(tool) ? { sent, target, held } : undefined;
  if (write) writes.add(write);

  // Another page's forms start afresh. A request that submits nothing may be meant to discard a form's values.
  const others = target === document.body ? [] : [...registry.forms.values()].filter((other) => other.form !== form);
  const typing = others.map(({ form: other }) =>
    track(other, entriesOf(other, form && hasUnsentTyping(other) ? defaultsOf : undefined), basisOf(other)),
  );
  if (sent) typing.push(track(sent.form, sent.entries));

  const read = () => [...typing, ...held.map(({ later }) => later)].forEach((tracker) => tracker.read());
  const restore = () => typing.forEach((tracker) => tracker.restore());
  const observer = new MutationObserver(restore);
  const showing = new AbortController();
  let isShown = false;

  return {
    willShow() {
      isShown = true;
      read();
      // A library may take its time over the swap, and the visitor goes on typing.
      observer.observe(document, { subtree: true, childList: true });
      on("input", () => filling.size || read(), { capture: true, signal: showing.signal });
    },
    async end({ succeeded, leaves }) {
      observer.disconnect();
      showing.abort();
      if (isShown) restore();
      else read();
      if (write && !succeeded) retractSuccess();
      // The library has yet to enable the form's buttons.
      if (held.length) await pause();
      if (write) writes.delete(write);
      for (const submission of leaves ? [] : held) {
        // After an error or a conflict the visitor has to look at the form first.
        if (succeeded || submission.form !== form) release(submission);
        await pause();
      }
    },
  };
}
