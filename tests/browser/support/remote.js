// The official MCP client, over HTTP.

import { join } from "node:path";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import { outcome } from "./agent.js";
import { inDays } from "./dates.js";
import { root } from "./server.js";

export const CURRENT = "2026-07-28";
/** The last revision with `initialize`. */
export const LEGACY = "2025-11-25";
export const REVISIONS = [CURRENT, LEGACY];

const MODES = { [CURRENT]: { pin: CURRENT }, [LEGACY]: "legacy", auto: "auto" };

/** Node's arguments for the conformance suite. */
export const CONFORMANCE = [
  "--no-warnings",
  "--loader",
  join(import.meta.dirname, "conformance-hooks.js"),
  join(root, "node_modules/@modelcontextprotocol/conformance/dist/index.js"),
];

export const ACCEPT = { action: "accept", content: {} };

/**
 * Connects until the test `t` ends. Options: the `revision` or "auto", a bearer `token` or an `authProvider`,
 * a `fetch` of the test's own, and `onElicit(params)`, without which the client cannot ask its user.
 * With `apps` it says that it can show the card.
 * It lists the tools first, since only then does the client check each result against its `outputSchema`.
 */
export async function connectRemote(t, url, { revision = CURRENT, token, authProvider, fetch, onElicit, apps } = {}) {
  const client = new Client(
    { name: "tests", version: "1" },
    {
      capabilities: {
        ...(onElicit && { elicitation: { form: {} } }),
        ...(apps && { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } }),
      },
      versionNegotiation: { mode: MODES[revision] },
    },
  );
  if (onElicit) client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider, fetch, requestInit: { headers } });
  t.after(() => client.close());
  await client.connect(transport);
  const { tools } = await client.listTools();

  const callTool = (name, args = {}) => client.callTool({ name, arguments: args });
  const call = async (name, args) => outcome(await callTool(name, args));
  return { client, transport, tools, callTool, call, outcomeOf: (url) => call("get_call_outcome", { url }) };
}

/** Has the client fetch its tokens, with the parameters that the person's browser came back with. */
export const finishSignIn = (url, authProvider, params) =>
  new StreamableHTTPClientTransport(new URL(url), { authProvider }).finishAuth(params);

/** Options for `openPage` that sign in to the `mcp_fixture` at `url`. */
export const signedInAs = (user, url) => ({
  prepare: (page) => page.context().addCookies([{ name: "user", value: user, url: new URL(url).origin }]),
});

let day = 0;
/** A valid reservation at the bistro, on a day that no other test uses. */
export const reservation = () => ({
  name: "Test Guest",
  email: "guest@example.com",
  date: inDays(10 + ++day),
  time: "19:30",
  guests: 4,
  seating: "terrace",
});

export const seatsLeft = async (mcp, { date, time }) =>
  (await mcp.call("check_availability", { date, time })).data.seats_left;
