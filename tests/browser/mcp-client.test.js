// The bistro's MCP endpoint, used by the official client over HTTP.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { ACCEPT, connectRemote, CURRENT, LEGACY, reservation, REVISIONS, seatsLeft } from "./support/remote.js";
import { startServer } from "./support/server.js";

let server;
before(async () => (server = await startServer("bistro")));
after(() => server?.stop());

const connect = (t, options) => connectRemote(t, `${server.url}/mcp`, options);

for (const revision of REVISIONS) {
  test(`${revision}: it lists the set with titles, hints and schemas, and keeps no session`, async (t) => {
    const { client, transport, tools } = await connect(t, { revision });
    assert.deepEqual([client.getNegotiatedProtocolVersion(), transport.sessionId], [revision, undefined]);
    const hints = ({ name, annotations }) => [name, [annotations.readOnlyHint, annotations.destructiveHint]];
    assert.deepEqual(Object.fromEntries(tools.map(hints)), {
      search_menu: [true, false],
      check_availability: [true, false],
      reserve_table: [false, true],
      read_page: [true, false],
      get_call_outcome: [true, false],
      confirm_call: [false, true],
    });
    for (const { name, title, description, outputSchema } of tools) {
      assert.ok(title && description && outputSchema, name);
    }
  });

  test(`${revision}: results and field errors fit the output schema`, async (t) => {
    const mcp = await connect(t, { revision });
    const found = await mcp.call("search_menu", { query: "duck", max_price: 39.99 });
    assert.deepEqual([found.status, found.data.dishes.length], ["ok", 1]);

    const unused = { query: null, course: null, max_price: null, vegetarian: null };
    assert.deepEqual(await mcp.call("search_menu", unused), await mcp.call("search_menu"));

    const { isError, structuredContent, content } = await mcp.callTool("reserve_table", {
      ...reservation(),
      guests: 40,
    });
    assert.deepEqual([isError, structuredContent.status], [true, "invalid"]);
    assert.match(content[0].text, /guests: must be from 1 to 12/);
  });

  test(`${revision}: a tool outside the set is a protocol error`, async (t) => {
    const mcp = await connect(t, { revision });
    await assert.rejects(mcp.call("open_page"), { code: -32602 });
  });

  test(`${revision}: a write from a client that cannot ask is handed over`, async (t) => {
    const [mcp, booking] = [await connect(t, { revision }), reservation()];
    const { status, url, text } = await mcp.call("reserve_table", booking);
    assert.equal(status, "awaiting_user");
    assert.ok(url.startsWith(`${server.url}/reserve/_confirm?call=`) && text.includes(url), text);
    assert.equal((await mcp.outcomeOf(url)).status, "awaiting_user");
    assert.equal(await seatsLeft(mcp, booking), 40);
  });
}

test("the client does refuse a result that breaks its schema", async (t) => {
  async function spoil(url, request) {
    const response = await fetch(url, request);
    const body = (await response.text()).replace('"seats_left":40', '"seats_left":"all"');
    return new Response(body, { headers: { "content-type": "application/json" } });
  }
  await assert.rejects(seatsLeft(await connect(t, { fetch: spoil }), reservation()), /output schema/);
});

test("a client that may choose takes the current revision", async (t) => {
  const { client } = await connect(t, { revision: "auto" });
  assert.equal(client.getNegotiatedProtocolVersion(), CURRENT);
});

test("a reservation is made once the person has seen it and agreed", async (t) => {
  const [booking, asked] = [reservation(), []];
  const mcp = await connect(t, {
    async onElicit({ message }) {
      asked.push({ message, seats: await seatsLeft(mcp, booking) });
      return ACCEPT;
    },
  });
  const { status, data, url } = await mcp.call("reserve_table", booking);
  assert.deepEqual([status, data.guests, url], ["ok", 4, `${server.url}/bookings/${data.id}`]);
  assert.deepEqual([asked.length, asked[0].seats, await seatsLeft(mcp, booking)], [1, 40, 36]);
  for (const shown of ["Reserve a table", "Test Guest", booking.date, "19:30", "Terrace"]) {
    assert.ok(asked[0].message.includes(shown), `${shown} in ${asked[0].message}`);
  }
  assert.match(await (await fetch(url)).text(), /Your table is booked/);
});

for (const action of ["decline", "cancel"]) {
  test(`nothing is booked when the person answers "${action}"`, async (t) => {
    const [mcp, booking] = [await connect(t, { onElicit: () => ({ action }) }), reservation()];
    assert.equal((await mcp.call("reserve_table", booking)).status, "cancelled");
    assert.equal(await seatsLeft(mcp, booking), 40);
  });
}

test("nobody is asked about a full evening, and one that fills meanwhile is not overbooked", async (t) => {
  const twelve = { ...reservation(), guests: 12 };
  const other = await connect(t, { onElicit: () => ACCEPT });
  let asked = 0;
  const mcp = await connect(t, {
    async onElicit() {
      asked++;
      for (let party = 0; party < 3; party++) await other.call("reserve_table", twelve);
      return ACCEPT;
    },
  });
  for (let attempt = 0; attempt < 2; attempt++) {
    const { status, errors } = await mcp.call("reserve_table", twelve);
    assert.deepEqual([status, errors[0].code, asked], ["invalid", "full", 1]);
  }
  assert.equal(await seatsLeft(mcp, twelve), 4);
});

test("a confirmed call that is sent again after a lost answer books once", async (t) => {
  const lost = [];
  async function loseAnswer(url, request) {
    const message = JSON.parse(request.body);
    if (message.params.requestState) {
      const first = await fetch(url, { ...request, body: JSON.stringify({ ...message, id: "lost" }) });
      lost.push((await first.json()).result.structuredContent);
    }
    return fetch(url, request);
  }
  const [mcp, booking] = [await connect(t, { fetch: loseAnswer, onElicit: () => ACCEPT }), reservation()];
  const { structuredContent } = await mcp.callTool("reserve_table", booking);
  assert.deepEqual(lost, [structuredContent]);
  assert.equal(await seatsLeft(mcp, booking), 36);
});

test("a write that needs no question runs once, although each message is sent twice", async (t) => {
  const server = await startServer("mcp_fixture", { CLIENT_APPROVAL: "1" });
  t.after(server.stop);
  const twice = async (url, request) => (await (await fetch(url, request)).text(), fetch(url, request));
  const mcp = await connectRemote(t, `${server.url}/t/acme/mcp`, { token: "ada", fetch: twice });
  for (const invoice of [1, 1]) assert.equal((await mcp.call("pay", { invoice })).text, "Paid.");
  assert.deepEqual(await (await fetch(`${server.url}/runs`)).json(), ["ada paid 1", "ada paid 1"]);
});

test("a client that initializes is handed over even if it could ask, since that needs a session", async (t) => {
  const mcp = await connect(t, { revision: LEGACY, onElicit: () => ACCEPT });
  assert.equal((await mcp.call("reserve_table", reservation())).status, "awaiting_user");
});

test("a client that initializes and then leaves out the version header is served", async (t) => {
  function withoutVersion(url, request) {
    const headers = new Headers(request.headers);
    headers.delete("mcp-protocol-version");
    return fetch(url, { ...request, headers });
  }
  const mcp = await connect(t, { revision: LEGACY, fetch: withoutVersion });
  assert.equal(await seatsLeft(mcp, reservation()), 40);
});
