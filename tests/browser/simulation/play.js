// Plays seeds and written sequences, and shrinks those that fail.

import { launch } from "../support/index.js";
import { pickEvent } from "./events.js";
import { World } from "./world.js";

const MODES = ["script", "no-script", "htmx2", "htmx4"];

/** Mulberry32. */
function randomFrom(seed) {
  let state = seed;
  function below(limit) {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * limit);
  }
  return { below, of: (list) => list[below(list.length)] };
}

/** Any eight seeds in a row have each mode with and without the back/forward cache. */
export function pickSetup(seed) {
  const random = randomFrom(~seed);
  const mode = MODES[seed % 4];
  const replies = { script: [[], [], "reply-notice"], "no-script": [[]] }[mode] ?? ["reply-notice", "reply-form"];
  return [mode, seed & 4 ? "bfcache" : [], random.of(replies), random.of([[], "visitors"])].flat();
}

let running;

async function browserFor(setup) {
  const bfcache = setup.includes("bfcache");
  if (running?.bfcache !== bfcache) await closeBrowser();
  running ??= { bfcache, browser: await launch({ bfcache }) };
  return running.browser;
}

export async function closeBrowser() {
  await running?.browser.close();
  running = undefined;
}

/** Plays what `next` gives until that is nothing. Returns the events `played`, and any `error` with its `report`. */
async function play(setup, next) {
  const world = new World();
  const played = [];
  try {
    await world.start(await browserFor(setup), setup);
    for (let event; (event = next(world, played)); ) {
      played.push(event);
      if (!(await world.step(event))) played.pop();
      else if (process.env.SIMULATION_TRACE) console.log(`> ${event}\n${world.report()}`);
    }
    return { played };
  } catch (error) {
    return { played, error, report: world.report() };
  } finally {
    await world.stop();
  }
}

export function playSeed(seed, steps) {
  const random = randomFrom(seed);
  return play(pickSetup(seed), (world, played) => played.length < steps && pickEvent(random, world));
}

export function playEvents(setup, events) {
  const left = [...events];
  return play(setup, () => left.shift());
}

/** Leaves out ever shorter stretches of a failed run, for as long as it fails in the same way and `seconds` last. */
export async function shrink(setup, failed, seconds) {
  const deadline = Date.now() + seconds * 1000;
  let best = failed;
  async function failsWithout(start, count) {
    const run = await playEvents(setup, best.played.toSpliced(start, count));
    const isSame = run.error && run.error.fault === failed.error.fault;
    if (isSame) best = run;
    return isSame;
  }
  // Most faults need only the last few events.
  for (let kept = 3; kept < best.played.length && Date.now() < deadline; kept *= 2) {
    await failsWithout(0, best.played.length - kept);
  }
  for (let count = Math.ceil(best.played.length / 4); count > 0; count >>= 1) {
    for (let start = 0; start + count < best.played.length && Date.now() < deadline; ) {
      if (!(await failsWithout(start, count))) start += count;
    }
  }
  return best;
}
