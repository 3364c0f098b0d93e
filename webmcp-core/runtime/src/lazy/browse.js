// The tools of a site that has browsing turned on.

export { openPage } from "./browse/open.js";
export { readPage } from "./browse/read.js";
