// Looks after a submission that leaves the page in place while it is on its way, whoever sends it.

export { explainSilence, watchOutcome } from "./submission/failure.js";
export { follow, hold } from "./submission/queue.js";
export { watchRequests } from "./submission/scripted.js";
