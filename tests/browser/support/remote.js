// The official MCP client, over HTTP.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import { outcome } from "./agent.js";
import { inDays } from "./dates.js";

export const CURRENT = "2026-07-28";
/** The last revision with `initialize`. */
export const LEGACY = "2025-11-25";
export const REVISIONS = [CURRENT, LEGACY];

const MODES = { [CURRENT]: { pin: CURRENT }, [LEGACY]: "legacy", auto: "auto" };

export const ACCEPT = { action: "accept", content: {} };

/**
 * Connects until the test `t` ends. Options: the `revision` or "auto", a bearer `token`, a `fetch` of the test's
 * own, and `onElicit(params)`, without which the client cannot ask its user.
 * It lists the tools first, since only then does the client check each result against its `outputSchema`.
 */
export async function connectRemote(t, url, { revision = CURRENT, token, fetch, onElicit } = {}) {
  const client = new Client(
    { name: "tests", version: "1" },
    {
      capabilities: onElicit ? { elicitation: { form: {} } } : {},
      versionNegotiation: { mode: MODES[revision] },
    },
  );
  if (onElicit) client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const transport = new StreamableHTTPClientTransport(new URL(url), { fetch, requestInit: { headers } });
  t.after(() => client.close());
  await client.connect(transport);
  const { tools } = await client.listTools();

  const callTool = (name, args = {}) => client.callTool({ name, arguments: args });
  const call = async (name, args) => outcome(await callTool(name, args));
  return { client, transport, tools, callTool, call, outcomeOf: (url) => call("get_call_outcome", { url }) };
}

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
