// An edit changes only what was meant, and the browser and the server give one verdict on it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { call, eventually, findTool, launch, openPage, startServer } from "./support/index.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("edits_fixture"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const STORED = {
  title: `"Oslo"`,
  email: `Email("ann@example.com")`,
  phone: `Some(Phone("555-0100"))`,
  notes: String.raw`Some("\n    indented\nline")`,
  lounge: "Some(9)",
  kilos: "2.125",
  moment: "None",
  later: "None",
  passengers: `[Passenger { name: "Ann", meal: Some("fish") }, Passenger { name: "Bo", meal: Some("pasta") }]`,
};

const control = (page, name) => page.locator(`[name="${name}"]`);

async function open(t, path) {
  const page = await openPage(t, browser, server.url + path);
  if (path === "/script")
    await eventually(async () => assert.equal((await findTool(page, "edit")).backendNodeId, undefined));
  return page;
}

/** Submits the form, and checks that the handler gets the stored record with these changes. */
async function saves(page, changes) {
  await page.locator("#edit").getByRole("button", { name: "Submit" }).click();
  const received = await eventually(async () => {
    const text = await (await fetch(`${server.url}/received`)).text();
    assert.ok(text, "the handler did not run");
    return text;
  });
  const fields = Object.entries({ ...STORED, ...changes }).map(([name, value]) => `${name}: ${value}`);
  assert.equal(received, `Edit { ${fields.join(", ")} }`);
}

async function type(page, name, text) {
  await control(page, name).clear();
  await page.keyboard.insertText(text);
}

async function verdicts(page, name) {
  const { value, valid } = await control(page, name).evaluate(({ value, validity }) => ({
    value,
    valid: validity.valid,
  }));
  const body = new URLSearchParams({ [name]: value });
  const response = await fetch(`${server.url}/edit/_check`, { method: "POST", body });
  return { value, browser: valid, server: (await response.json()).structuredContent.status === "ok" };
}

for (const path of ["/script", "/plain"]) {
  test(`at ${path}, editing the title keeps a withdrawn choice, an indent and a decimal`, async (t) => {
    const page = await open(t, path);
    await type(page, "title", "Bergen");
    await saves(page, { title: `"Bergen"` });
  });

  test(`at ${path}, length counts code points`, async (t) => {
    const page = await open(t, path);
    const cases = [["𠮷", 1], ["𠮷", 30], ["𠮷", 40], ["𠮷", 41], ["a", 40], ["a", 41]];
    for (const [letter, count] of cases) {
      const [value, fits] = [letter.repeat(count), count >= 2 && count <= 40];
      await type(page, "title", value);
      assert.deepEqual(await verdicts(page, "title"), { value, browser: fits, server: fits });
    }
    const text = "𠮷".repeat(30);
    for (const name of ["title", "notes"]) await type(page, name, text);
    await saves(page, { title: `"${text}"`, notes: `Some("${text}")` });
  });
}

test("a date-time is on its step for both or for neither", async (t) => {
  const page = await open(t, "/plain");
  for (const name of ["moment", "later"]) {
    let accepted = 0;
    for (const day of ["2027-03-04", "2027-03-05", "2028-02-29"]) {
      for (const minute of ["00", "10", "20", "30", "40"]) {
        await control(page, name).fill(`${day}T00:${minute}`);
        const { value, browser, server } = await verdicts(page, name);
        assert.equal(server, browser, `${name} ${value}`);
        accepted += server;
      }
    }
    assert.equal(accepted, 3, "one in any five, on each day");
  }
});

test("a person and an agent give the same international address", async (t) => {
  const expected = { email: `Email("sam@xn--bcher-kva.example")` };
  const byHand = await open(t, "/script");
  await type(byHand, "email", "sam@bücher.example");
  await saves(byHand, expected);

  const page = await open(t, "/script");
  assert.equal((await call(page, "edit", { email: "sam@bücher.example" })).status, "awaiting_user");
  await saves(page, expected);
});

test("null keeps a value, and clear_fields empties it", async (t) => {
  const page = await open(t, "/script");
  const nulls = { email: null, phone: null, notes: null, lounge: null, kilos: null, passengers: null };
  const result = await call(page, "edit", { ...nulls, title: "Rome", clear_fields: ["lounge"] });
  assert.equal(result.status, "awaiting_user", result.text);
  await saves(page, { title: `"Rome"`, lounge: "None" });
});

test("an agent changes one row and a decimal, and the visitor's row stays", async (t) => {
  const page = await open(t, "/script");
  await type(page, "passengers[0].meal", "salad");
  const result = await call(page, "edit", { kilos: 1.125, passengers: [{ row_number: 2, meal: "vegan" }] });
  assert.equal(result.status, "awaiting_user", result.text);
  assert.equal(await control(page, "kilos").inputValue(), "1,125");
  await saves(page, {
    kilos: "1.125",
    passengers: STORED.passengers.replace("fish", "salad").replace("pasta", "vegan"),
  });
});

test("twenty rows are all named in the schema", async (t) => {
  const page = await open(t, "/rows");
  const keys = Array.from({ length: 20 }, (_, id) => `${id}`);
  await eventually(async () => {
    const { traveller } = (await findTool(page, "greet")).inputSchema.properties;
    assert.deepEqual(traveller.enum, [...keys, ...keys.map((id) => `Traveller number ${id}`)]);
  });
  assert.equal((await call(page, "greet", { traveller: "Traveller number 17" })).text, "Greeted 17.");
});
