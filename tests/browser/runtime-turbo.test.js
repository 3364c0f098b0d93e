// Turbo's frames and streams. Its visits are in runtime-navigation.test.js.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { CHROMIUM_VERSIONS, call, eventually, expectTools, lastCall, LIBRARIES, useFixture } from "./support/index.js";

const env = LIBRARIES.Turbo;
const send = (page) => page.getByRole("button", { name: "Send" }).click();
const stream = (action, target, html = "") =>
  `<turbo-stream action="${action}" target="${target}"><template>${html}</template></turbo-stream>`;
const render = (page, message) => page.evaluate((message) => Turbo.renderStreamMessage(message), message);

for (const version of CHROMIUM_VERSIONS) {
  describe(`Chromium ${version}`, () => {
    const visit = useFixture({ version });

    test("a frame brings its form's tool, and takes it away", async (t) => {
      const { page } = await visit(t, "/inbox", { env });
      await expectTools(page, []);
      await page.getByRole("link", { name: "Write" }).click();
      await expectTools(page, ["send_message"]);
      await call(page, "send_message", { to: "Ada" });
      await page.getByRole("link", { name: "Discard" }).click();
      await expectTools(page, []);
      await lastCall(page, "cancelled");
      assert.equal(new URL(page.url()).pathname, "/inbox");
      assert.deepEqual(page.errors, []);
    });

    test("the outcome of a filled form in a frame is reported, after an error too", async (t) => {
      const { page, runs } = await visit(t, "/compose", { env });
      await call(page, "send_message", { to: "nobody" });
      await send(page);
      await lastCall(page, "invalid");
      assert.match(await page.textContent("turbo-frame .webmcp-error"), /address book/);
      await page.fill("[name=to]", "Ada");
      await send(page);
      await lastCall(page, "ok");
      assert.equal(await page.textContent("#status"), "send_message ran 1 times.");
      assert.deepEqual(
        (await runs()).map(({ agent }) => agent),
        [true],
      );
      assert.equal(await page.getAttribute("#send_message", "data-turbo"), null);
      assert.deepEqual(page.errors, []);
    });

    test("a stream adds, replaces and removes a tool", async (t) => {
      const { page, proxy } = await visit(t, "/inbox", { env });
      await expectTools(page, []);
      const [form] = (await (await fetch(`${proxy.url}/compose`)).text()).match(/<form .*<\/form>/s);
      await render(page, stream("append", "result", form));
      assert.equal((await call(page, "send_message", { to: "Ada" })).status, "awaiting_user");
      await render(page, stream("replace", "send_message", form));
      await lastCall(page, "cancelled");
      await expectTools(page, ["send_message"]);
      await render(page, stream("remove", "send_message"));
      await expectTools(page, []);
      assert.deepEqual(page.errors, []);
    });

    test("a person can send a form again that a stream has answered", async (t) => {
      const { page, runs } = await visit(t, "/compose", { env });
      await expectTools(page, ["send_message"]);
      let answers = 0;
      await page.route("**/messages", async (route) => {
        await route.fetch();
        const body = stream("update", "status", `Answer ${++answers}`);
        await route.fulfill({ contentType: "text/vnd.turbo-stream.html", body });
      });
      await page.fill("[name=to]", "Ada");
      for (const count of [1, 2]) {
        await send(page);
        await page.getByText(`Answer ${count}`).waitFor();
      }
      await eventually(async () => assert.equal((await runs()).length, 2));
    });
  });
}
