// Saves a file that a handler has answered with.

import { create } from "../dom.js";

/** @param {string} disposition */
function nameIn(disposition) {
  const [, encoded] = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, bare] = /filename=(?:"((?:[^"\\]|\\.)*)"|([^;\s]+))/i.exec(disposition) ?? [];
  const plain = quoted?.replace(/\\(.)/g, "$1") ?? bare ?? "";
  try {
    return encoded ? decodeURIComponent(encoded) : plain;
  } catch {
    return plain;
  }
}

/** @param {Download} file */
export function save({ blob, disposition }) {
  // Only Turbo has a use for these.
  if (blob.type.includes("turbo-stream")) return;
  const href = URL.createObjectURL(blob);
  create("a", { href, download: nameIn(disposition) }).click();
  // The browser may first ask where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
