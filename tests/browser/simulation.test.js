// Random sequences of ordinary events on an edit form, with the five promises checked after each.
//
//   SIMULATION_SEEDS    the seeds to play, such as `7` or `100-199,250`
//   SIMULATION_STEPS    the number of events for each
//   SIMULATION_SHRINK   the seconds to spend on shortening a sequence that fails
//   SIMULATION_REPLAY   a sequence to play in place of seeds, as a failure prints it
//   SIMULATION_TRACE    prints the form and the stored order after each event

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { closeBrowser, pickSetup, playEvents, playSeed, shrink } from "./simulation/play.js";

const { SIMULATION_SEEDS = "0-7", SIMULATION_STEPS = 50, SIMULATION_SHRINK = 60, SIMULATION_REPLAY } = process.env;

after(closeBrowser);

function explain(setup, { played, error, report }) {
  const replay = `SIMULATION_REPLAY='${setup.join(" ")}: ${played.join(", ")}'`;
  const command = `${replay} node --test tests/browser/simulation.test.js`;
  return [error.fault ? error.message : error.stack, report, command].join("\n");
}

function seedsIn(range) {
  const [first, last = first] = range.split("-").map(Number);
  assert.ok(first <= last, `SIMULATION_SEEDS has "${range}", which is no seed or range`);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function replay(line) {
  test(line, async () => {
    const [words, sequence] = line.split(/:\s*/);
    const [setup, events] = [words.split(" "), sequence.split(/,\s*/)];
    const run = await playEvents(setup, events);
    if (run.error) assert.fail(explain(setup, run));
    assert.deepEqual(run.played, events, "some events did not fit the page");
  });
}

/** Sequences that few seeds reach. */
const RARE = [
  "htmx2 reply-notice: type banned, save, type title, save",
  "script: save, call title, save offline",
  "no-script: type note 2, colleague gift 2, colleague add, save, save",
  "no-script: type note 3, colleague remove 3, colleague add, save, save",
  "htmx2 reply-notice: type add, save, type gift 4, colleague cost 4, save",
  "htmx2 reply-notice: type title, save, other-tab, type no-code, save, other-tab, type title, save",
  "no-script: type title, save, colleague title, back, save",
  "script: colleague urgent, save, type title, leave, back",
  "script reply-notice: colleague urgent, save, call title, save",
  "htmx4 reply-form visitors: session-ends, type remove 2, sign-in ann, back, back",
  "script bfcache visitors: session-ends, type add, save, sign-in ann elsewhere, back",
];

if (SIMULATION_REPLAY) {
  replay(SIMULATION_REPLAY);
} else {
  RARE.forEach(replay);
  for (const seed of SIMULATION_SEEDS.split(",").flatMap(seedsIn)) {
    const setup = pickSetup(seed);
    test(`seed ${seed} keeps the five promises (${setup.join(" ")})`, async () => {
      const run = await playSeed(seed, +SIMULATION_STEPS);
      if (!run.error) return assert.equal(run.played.length, +SIMULATION_STEPS);
      const shortest = await shrink(setup, run, +SIMULATION_SHRINK);
      assert.fail(`Seed ${seed}, step ${run.played.length}. ${explain(setup, shortest)}`);
    });
  }
}
