// Filling a form that reacts, and showing the visitor what has changed.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  call,
  expectTools,
  findTool,
  lastCall,
  LIBRARIES,
  pageContext,
  useFixture,
} from "./support/index.js";

const visit = useFixture();
const book = (page) => page.getByRole("button", { name: "Book" }).click();
const marked = (page) => page.$$eval("[data-webmcp-filled]", (all) => all.map(({ name }) => name));

describe("a field that another's change", () => {
  const reactions = {
    enables(form) {
      form.diet.disabled = true;
      form.breakfast.onchange = () => (form.diet.disabled = !form.breakfast.checked);
    },
    "clears, although it comes first"(form) {
      form.diet.parentNode.after(form.breakfast.parentNode);
      form.breakfast.onchange = () => (form.diet.value = "");
    },
    "clears a moment later"(form) {
      form.breakfast.onchange = () => requestAnimationFrame(() => (form.diet.value = ""));
    },
    "brings later"(form) {
      const { diet } = form;
      diet.remove();
      form.breakfast.onchange = () => setTimeout(() => form.prepend(diet), 250);
    },
  };
  for (const [name, react] of Object.entries(reactions)) {
    test(`${name} is filled`, async (t) => {
      const { page, runs } = await visit(t, "/desk");
      await page.evaluate(`({ ${react} })[${JSON.stringify(name)}](document.forms.book)`);
      assert.equal(
        (await call(page, "book", { name: "Ada", breakfast: true, diet: "Vegan" })).status,
        "awaiting_user",
      );
      await book(page);
      await lastCall(page, "ok");
      assert.equal((await runs())[0].input.diet, "Vegan");
    });
  }

  test("fetches through htmx is filled", async (t) => {
    const { page } = await visit(t, "/desk", { env: LIBRARIES["htmx 2"] });
    await page.route("**/diets?*", (route) =>
      setTimeout(
        () => route.fulfill({ contentType: "text/html", body: '<input name="diet" id="fetched">' }),
        300,
      ),
    );
    await page.$eval("[name=breakfast]", (box) => {
      const attributes = { get: "/diets", target: "[name=diet]", swap: "outerHTML" };
      for (const [name, value] of Object.entries(attributes)) box.setAttribute(`hx-${name}`, value);
      htmx.process(box);
    });
    await call(page, "book", { name: "Ada", breakfast: true, diet: "Vegan" });
    assert.equal(await page.inputValue("#fetched"), "Vegan");
  });

  test("sets is left to the page, if the agent omits it", async (t) => {
    const { page } = await visit(t, "/desk");
    await page.$eval("#book", (form) => void (form.breakfast.onchange = () => (form.diet.value = "Any")));
    await call(page, "book", { name: "Ada", breakfast: true });
    assert.equal(await page.inputValue("[name=diet]"), "Any");
  });
});

test("a value that the page keeps rewriting fails the call, and the visitor's own comes back", async (t) => {
  const { page } = await visit(t, "/desk");
  await page.fill("[name=name]", "Grace");
  await page.$eval(
    "[name=diet]",
    (input) => void (input.oninput = () => (input.value = input.value.slice(0, 3))),
  );
  const { reason, text } = await call(page, "book", { name: "Ada", diet: "Vegan" });
  assert.deepEqual([reason, /diet/.test(text)], ["unfillable", true]);
  assert.deepEqual(
    [await page.inputValue("[name=name]"), await page.inputValue("[name=diet]")],
    ["Grace", ""],
  );
});

test("a failed call puts a list's rows back", async (t) => {
  const { page } = await visit(t, "/party");
  await page.fill('[name="guests[0].name"]', "Grace");
  await page.$eval("[name=occasion]", (input) => input.remove());
  const texts = () =>
    page.$$eval("#invite [type=text]", (all) => all.map(({ name, value }) => [name, value]));
  const before = await texts();
  const guests = [
    { row_number: 1, name: "Ada", allergies: ["nuts", "eggs"] },
    { row_number: 0, name: "Bo" },
  ];
  assert.equal((await call(page, "invite", { occasion: "Tea", guests })).reason, "unfillable");
  assert.deepEqual(await texts(), before);
});

test("a human-only tick is cleared when the values change, and only then", async (t) => {
  const { page } = await visit(t, "/desk");
  await page.fill("[name=name]", "Ada");
  await page.fill("[name=card]", "4242");
  await page.check("[name=attested]");
  await call(page, "book", { name: "Ada" });
  assert.equal(await page.isChecked("[name=attested]"), true);
  await call(page, "book", { name: "Grace" });
  assert.deepEqual(
    [await page.isChecked("[name=attested]"), await page.inputValue("[name=card]")],
    [false, "4242"],
  );
  assert.match(await page.textContent(".webmcp-notice"), /Tick again: The name is as in the passport/);
});

test("only the controls that changed are marked and named", async (t) => {
  const { page } = await visit(t, "/desk");
  await page.fill("[name=name]", "Ada");
  await call(page, "book", { name: "Ada", breakfast: false, diet: "Vegan", floors: ["top"] });
  assert.deepEqual(await marked(page), ["diet", "floors"]);
  assert.match(await page.textContent(".webmcp-notice"), / Changed: Diet, Floors$/);
});

/** Whether the element is on the screen, with nothing over it. */
const inView = (page, selector) =>
  page.$eval(selector, (element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 3, bottom - 3].every((y) => element.contains(document.elementFromPoint(left + 9, y)));
  });

for (const [width, height] of [
  [375, 560],
  [1280, 720],
]) {
  describe(`at ${width}×${height}`, () => {
    const prepare = (page) => page.setViewportSize({ width, height });
    const lengthen = (page) => page.addStyleTag({ content: "#book textarea { height: 600px }" });

    test("changes that fit are shown with the button and the notice", async (t) => {
      const { page } = await visit(t, "/order", { prepare });
      await page.addStyleTag({ content: "main { padding-block: 2000px }" });
      await call(page, "place_order", { item: "Lamp" });
      for (const part of ["[name=item]", "#place_order button", ".webmcp-notice"])
        assert.ok(await inView(page, part), part);
    });

    test("a long form shows its first change and the notice, and a failure in the visitor's words", async (t) => {
      const { page, proxy } = await visit(t, "/desk", { prepare });
      await lengthen(page);
      await call(page, "book", { name: "Ada", diet: "Vegan" });
      for (const part of ["[name=name]", ".webmcp-notice"]) assert.ok(await inView(page, part), part);

      proxy.onCall = async (_call, _response, pass) => (await pass({ "x-fault": 303 }))();
      await page.press("[name=name]", "Enter");
      assert.match((await lastCall(page, "failed")).text, /The visitor may need to sign in/);
      assert.equal(await page.textContent(".webmcp-notice"), "Not done. You may need to sign in first.");
      assert.ok(await inView(page, ".webmcp-notice"));
    });
  });
}

describe("a form that cannot be seen", () => {
  const wrap = (page, html) =>
    page.evaluate((html) => {
      document.body.insertAdjacentHTML("beforeend", html);
      document.getElementById("place").append(document.forms.place_order);
    }, html);

  const closed = {
    "a closed details": '<details><summary>More</summary><details id="place"></details></details>',
    "a popover": '<div popover id="place"></div>',
  };
  for (const [name, html] of Object.entries(closed)) {
    test(`is revealed from ${name}`, async (t) => {
      const { page } = await visit(t, "/order");
      await wrap(page, html);
      assert.equal((await call(page, "place_order", { item: "Lamp" })).status, "awaiting_user");
      assert.ok(await inView(page, ".webmcp-notice"));
    });
  }

  test("is not offered while it is inert or hidden by CSS", async (t) => {
    const { page } = await visit(t, "/order");
    const content = ".a { display: none } .b { visibility: hidden } .c { opacity: 0; pointer-events: none }";
    await page.addStyleTag({ content });
    await wrap(page, '<div id="place"></div>');
    for (const change of [{ inert: true }, { className: "a" }, { className: "b" }, { className: "c" }]) {
      await page.$eval("#place", (place, change) => void Object.assign(place, change), change);
      await expectTools(page, []);
      await page.$eval("#place", (place) => void Object.assign(place, { inert: false, className: "" }));
      await expectTools(page, ["place_order"]);
    }
  });

  test("goes on waiting while the page's own modal makes it inert", async (t) => {
    const { page } = await visit(t, "/order");
    await call(page, "place_order", { item: "Lamp" });
    await page.$eval("main", (main) => (main.inert = true));
    await expectTools(page, []);
    assert.deepEqual((await pageContext(page)).pending, ["place_order"]);
  });
});

test("filling removes old errors from the controls' descriptions", async (t) => {
  const { page } = await visit(t, "/desk");
  await findTool(page, "book");
  await page.fill("[name=name]", "Taken");
  await book(page);
  await page.waitForSelector("[name=name][aria-describedby]");
  await call(page, "book", { name: "Ada" });
  assert.equal(await page.locator("[name=name]:is([aria-describedby], [aria-invalid])").count(), 0);
});
