// The site in tests/src/bin/simulation_fixture.rs, behind a gateway that can fail.

import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";

import { startServer } from "../support/index.js";

export const ORDER = "/orders/1";
export const TOOL = "/orders/1/edit";

/**
 * `site.fault` makes each POST get a 502, before or after the server has had it. Answers wait for the promise
 * `site.hold`. `site.traffic` grows with each request's `method`, `url`, the text that it `sent` and its `answer`.
 */
export async function startSite(env) {
  const server = await startServer("simulation_fixture", env);
  const site = { traffic: [], fault: undefined, hold: undefined };

  async function pass(request, response) {
    const { method, url, headers } = request;
    const body = await buffer(request);
    const exchange = { method, url, sent: `${body}`, answer: "" };
    site.traffic.push(exchange);
    const fault = method === "POST" && site.fault;
    const fail = () => response.writeHead(502, { "content-type": "text/html" }).end("<h1>Bad gateway</h1>");
    if (fault === "502-before") return fail();

    const [answer] = await once(forward(server.url + url, { method, headers }).end(body), "response");
    const content = await buffer(answer);
    await site.hold;
    if (fault === "502-after") return fail();
    if (!url.endsWith(".js")) exchange.answer = `${JSON.stringify(answer.headers)} ${content}`;
    response.writeHead(answer.statusCode, answer.headers).end(content);
  }

  const gateway = createServer((request, response) => pass(request, response).catch(() => response.destroy()));
  await once(gateway.listen(0, "127.0.0.1"), "listening");

  return Object.assign(site, {
    url: `http://127.0.0.1:${gateway.address().port}`,
    /** The stored `order`, and the number of `saves` that the handler has made. */
    state: async () => (await fetch(`${server.url}/state`)).json(),
    async store(order) {
      const headers = { "content-type": "application/json" };
      const response = await fetch(`${server.url}/state`, { method: "PUT", headers, body: JSON.stringify(order) });
      if (!response.ok) throw new Error(await response.text());
    },
    async stop() {
      gateway.close().closeAllConnections();
      await server.stop();
    },
  });
}
