// Sends writes strictly one after another, since overlapping ones lose updates to a session.

import { failed, pause, running, timeout } from "../../runtime.js";

/** The agent's write that came last. @type {Promise<unknown>} */
let lastInLine = Promise.resolve();

/** The agent's write that was sent last. @type {Promise<unknown>} */
let inFlight = Promise.resolve();

const submissionsEnded = () => Promise.all([...running].map(({ ended }) => ended));

/** Waits for the agent's writes, whose results would be lost with the page. */
export const writesEnded = () => lastInLine;

/**
 * The visitor's write goes before those of an agent's that are still in line. An agent's waits for the
 * visitor's, but not for ever, because that has no time limit.
 * @param {Sending} sending
 * @param {() => Promise<Answer>} send
 * @returns {Promise<Answer>}
 */
export function inTurn({ tool, confirmed }, send) {
  if (confirmed) return inFlight.then(send);
  const answer = lastInLine.then(async () => {
    const isFree = await Promise.race([submissionsEnded(), pause(timeout(tool))]);
    if (!isFree) return { result: failed("busy") };
    const sent = send();
    inFlight = sent.catch(() => {});
    return sent;
  });
  lastInLine = answer.catch(() => {});
  return answer;
}
