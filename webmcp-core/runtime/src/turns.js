// Keeps a late answer from replacing what a newer one has shown.

let turns = 0;

/** For each part of the page, the turn whose answer it shows. @type {Map<string, number>} */
const shown = new Map();

/** @returns {Turn} */
export function takeTurn() {
  const turn = ++turns;
  return {
    claim(part) {
      if (turn < (shown.get(part) ?? 0)) return false;
      shown.set(part, turn);
      return true;
    },
  };
}
