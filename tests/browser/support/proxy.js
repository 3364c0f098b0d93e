// A reverse proxy whose faults a test controls.

import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * Forwards to `proxy.upstream` until the test `t` ends, without `prefix`. `proxy.calls` lists the requests
 * that carried `Webmcp-Call`. `proxy.onCall(call, response, pass)` may answer those itself: `pass(headers)`
 * forwards the request and gives a function that delivers the server's answer. `proxy.onPost(pass)` gives
 * such a function for any other post.
 */
export async function startProxy(t, upstream, prefix = "") {
  const proxy = { upstream, calls: [] };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    if (!url.startsWith(prefix)) return response.writeHead(404).end();
    const body = await buffer(request);
    async function pass(extra) {
      const target = proxy.upstream + url.slice(prefix.length);
      const [answer] = await once(
        forward(target, { method, headers: { ...headers, ...extra } }).end(body),
        "response",
      );
      const content = await buffer(answer);
      return () => response.writeHead(answer.statusCode, answer.headers).end(content);
    }

    const call = "webmcp-call" in headers && { method, url, headers, fields: new URLSearchParams(`${body}`) };
    if (call) proxy.calls.push(call);
    try {
      if (call && proxy.onCall) await proxy.onCall(call, response, pass);
      else if (method === "POST" && proxy.onPost) (await proxy.onPost(pass))();
      else (await pass())();
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}${prefix}` });
}

/** Makes the server's answers wait. Returns a list that gains a function to deliver each. */
export function holdAnswers(proxy) {
  const held = [];
  proxy.onCall = async (_call, _response, pass) => held.push(await pass());
  return held;
}
