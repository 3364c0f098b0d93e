// The official conformance suite. Each of its server scenarios either runs here or has a reason below.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { CONFORMANCE, REVISIONS } from "./support/remote.js";
import { startServer } from "./support/server.js";

const NOT_APPLICABLE = {
  "the endpoint serves only tools and the card": /^(resources|prompts|completion|logging|sep-2164|sep-2640|tasks)-|non-tool-request$/,
  "the fixture gives only text and JSON": /^tools-call-(image|audio|embedded-resource|mixed-content)$/,
  "a tool sends no progress or log messages": /^tools-call-with-(progress|logging)$/,
  "it keeps no session and no stream": /^(server-session-lifecycle|server-sse-.*|tools-call-elicitation)$|^elicitation-/,
  "it never asks for sampling or roots": /-(sampling|list-roots|multiple-input-requests|capability-check)$/,
  "its one question is a confirmation, not the scenario's own": /-(basic-elicitation|multi-round|ignore-extra-params)$/,
  "schemas come from structs, with no $defs or x-mcp-header": /^(json-schema-2020-12|http-custom-header-server-validation)$/,
};

/** Checks that cannot apply, in scenarios that otherwise do. */
const CHECKS_NOT_APPLICABLE = {
  "server-stateless": {
    "sep-2575-server-rejects-undeclared-capability": "no tool needs a capability: without elicitation it hands over",
    "sep-2575-missing-capability-http-400": "the same",
    "sep-2575-server-sends-subscription-ack": "it offers no subscriptions",
    "sep-2575-server-tags-subscription-id": "the same",
    "sep-2575-server-honors-notification-filter": "the same",
    "sep-2575-server-sends-prompts-list-changed-on-subscription": "the same",
    "sep-2575-server-sends-tools-list-changed-on-subscription": "the same",
  },
};

const listing = `${execFileSync(process.execPath, [...CONFORMANCE, "list", "--server"])}`;
const scenarios = [...listing.matchAll(/- (\S+) \[(.*)\]/g)].map(([, name, revisions]) => ({ name, revisions }));
const applies = ({ name }) => !Object.values(NOT_APPLICABLE).some((pattern) => pattern.test(name));

let server;
before(async () => (server = await startServer("mcp_fixture")));
after(() => server?.stop());

async function run(t, scenario, revision) {
  const folder = await mkdtemp(join(tmpdir(), "conformance-"));
  t.after(() => rm(folder, { recursive: true }));
  const options = ["--url", `${server.url}/mcp`, "--scenario", scenario, "--spec-version", revision];
  // Its exit code counts the checks that cannot apply, and leaves out warnings.
  const output = await new Promise((resolve) =>
    execFile(process.execPath, [...CONFORMANCE, "server", ...options, "-o", folder], (_, out, errors) => resolve(out + errors)),
  );
  const [results] = await readdir(folder);
  assert.ok(results, output);
  return JSON.parse(await readFile(join(folder, results, "checks.json")));
}

test("the suite has the scenarios that were sorted here", () => {
  assert.deepEqual([scenarios.length, scenarios.filter(applies).length], [65, 15]);
});

for (const { name, revisions } of scenarios.filter(applies)) {
  for (const revision of REVISIONS.filter((revision) => revisions.includes(revision))) {
    test(`${revision}: ${name}`, async (t) => {
      const checks = await run(t, name, revision);
      const unmet = checks.filter(({ status }) => !["SUCCESS", "INFO"].includes(status));
      assert.deepEqual(
        unmet.map(({ id }) => id),
        Object.keys(CHECKS_NOT_APPLICABLE[name] ?? {}),
        unmet.map(({ id, status, errorMessage }) => `${status} ${id}: ${errorMessage}`).join("\n"),
      );
      assert.ok(checks.some(({ status }) => status === "SUCCESS"));
    });
  }
}
