// Makes up text that a regular expression matches.

const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\.|\(\?(?::|<\w+>)|\{\d+,?\d*\}\??|[*+?]\??|./gsu;
const FAVOURITES = "1aA-_. @";

/** @param {string} atom a class, an escape or a character */
function characterOf(atom) {
  const expression = new RegExp(`^${atom}$`, "u");
  for (const character of FAVOURITES) if (expression.test(character)) return character;
  for (let code = 32; code < 0x20000; code++) {
    if (expression.test(String.fromCodePoint(code))) return String.fromCodePoint(code);
  }
  return "";
}

/**
 * Reads up to the end of the current group, and gives its first alternative.
 * @param {string[]} tokens
 * @param {{spare: number}} budget how many characters to add by repeating more than is needed
 * @returns {string}
 */
function sequence(tokens, budget) {
  let text = "";
  for (let token; (token = tokens.shift()) && token !== ")";) {
    if (token === "|") {
      sequence(tokens, { spare: 0 });
      break;
    }
    if (/^([$^]|\\[bB])$/.test(token)) continue;
    const piece = token[0] === "(" ? sequence(tokens, budget) : characterOf(token);
    const [least, most] = /^([*+?]|{\d)/.test(tokens[0] ?? "") ? bounds(tokens.shift() ?? "") : [1, 1];
    const extra = Math.min(most - least, Math.ceil(Math.max(budget.spare, 0) / (piece.length || 1)));
    budget.spare -= extra * piece.length;
    text += piece.repeat(least + extra);
  }
  return text;
}

/** @param {string} quantifier */
function bounds(quantifier) {
  const counted = quantifier.match(/(\d+)(,?)(\d*)/);
  if (!counted) return [+(quantifier[0] === "+"), quantifier[0] === "?" ? 1 : Infinity];
  return [+counted[1], counted[2] ? +counted[3] || Infinity : +counted[1]];
}

/**
 * @param {string} pattern
 * @param {number} minLength
 */
export function matching(pattern, minLength) {
  /** @param {number} spare */
  const make = (spare) => sequence([...(pattern.match(TOKEN) ?? [])], { spare });
  return make(minLength - make(0).length);
}
