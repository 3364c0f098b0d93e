// Every field type reaches the handler as the same value, whoever fills the form.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, call, callTool, eventually, findTool, launch, openPage, startServer } from "./support/index.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("fields_fixture"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const moments = (date, time, both) =>
  Object.fromEntries(
    ["jiff", "chrono", "time"].flatMap((library) => [
      [`${library}_date`, date],
      [`${library}_time`, time],
      [`${library}_both`, both],
    ]),
  );

const TYPED = {
  text: `</script><img src=x onerror=alert(1)> "é😀"`,
  notes: "one\ntwo",
  code: "É12",
  small: -128,
  large: 4294967295,
  wide: "9007199254740993",
  float: 52.520008,
  money: 12345.67,
  volume: 7,
  colour: "#1a73e8",
  email: "a+b@example.com",
  web: "https://example.com/?a=1&b=2",
  phone: "+44 20 7946 0123",
  link: "https://example.com/x",
  key: "123e4567-e89b-12d3-a456-426614174000",
  ...moments("2027-03-04", "19:30", "2027-01-05T09:30"),
  sku: "rug-114",
  host: "192.0.2.1",
  action: "a",
  method: "m",
  submit: "s",
};
const CHOSEN = { flag: true, answer: false, select: "large", radios: "small", boxes: ["small", "large"], several: ["large"] };
const NESTED = { home: { city: "Oslo", overnight: true }, stops: [{ city: "Rome" }], tags: ["x"] };
const BY_PATH = { "home.city": "Oslo", "stops[0].city": "Rome", "tags[0]": "x" };

const EXPECTED = String.raw`Save {
  text: "</script><img src=x onerror=alert(1)> \"é😀\"", notes: "one\ntwo", code: "É12", empty: None,
  small: -128, large: 4294967295, wide: 9007199254740993, float: 52.520008, money: 12345.67, volume: 7,
  colour: "#1a73e8", flag: true, answer: Some(false), select: Large, radios: Small, boxes: {Small, Large},
  several: [Large], email: Email("a+b@example.com"), web: WebUrl("https://example.com/?a=1&b=2"),
  phone: Phone("+44 20 7946 0123"), link: Url { scheme: "https", cannot_be_a_base: false, username: "",
  password: None, host: Some(Domain("example.com")), port: None, path: "/x", query: None, fragment: None },
  key: 123e4567-e89b-12d3-a456-426614174000,
  jiff_date: 2027-03-04, jiff_time: 19:30:00, jiff_both: 2027-01-05T09:30:00,
  chrono_date: 2027-03-04, chrono_time: 19:30:00, chrono_both: 2027-01-05T09:30:00,
  time_date: 2027-03-04, time_time: 19:30:00.0, time_both: 2027-01-05 9:30:00.0,
  sku: Sku("RUG-114"), host: 192.0.2.1, action: "a", method: "m", submit: "s",
  home: Stop { city: "Oslo", overnight: true }, stops: [Stop { city: "Rome", overnight: false }], tags: ["x"]
}`.replace(/\n */g, " ");

const received = () =>
  eventually(async () => {
    const text = await (await fetch(`${server.url}/received`)).text();
    assert.ok(text, "the handler did not run");
    return text;
  });

const control = (page, name) => page.locator(`[name="${name}"]`);
const submit = (page) => page.getByRole("button", { name: "Submit" }).click();

async function fillByHand(page) {
  for (const [name, value] of Object.entries({ ...TYPED, ...BY_PATH })) await control(page, name).fill(`${value}`);
  await control(page, "answer").selectOption({ label: "No" });
  await control(page, "select").selectOption({ label: "Large" });
  await control(page, "several").selectOption([{ label: "Large" }]);
  for (const box of await page.locator('[name=flag], [name=boxes], [name="home.overnight"], #save-radios').all())
    await box.check();
}

for (const path of ["/script", "/plain"]) {
  test(`by hand at ${path}`, async (t) => {
    const page = await openPage(t, browser, server.url + path);
    await fillByHand(page);
    await submit(page);
    assert.equal(await received(), EXPECTED);
  });
}

test("by hand, after an error has sent the form back", async (t) => {
  const page = await openPage(t, browser, `${server.url}/script`);
  await fillByHand(page);
  await control(page, "money").fill("1,234");
  await submit(page);
  await page.locator(".webmcp-summary:focus").waitFor();
  assert.deepEqual(await axeViolations(page), []);
  await page.getByRole("link", { name: /^Money: .*thousands or decimals/ }).click();
  await page.locator("[name=money]:focus").fill("12345,67");
  await submit(page);
  assert.equal(await received(), EXPECTED);
});

const SPELLINGS = {
  canonical: {},
  loose: {
    small: " -128 ",
    large: "4,294,967,295",
    money: "12345,67",
    volume: "7.0",
    colour: "1A73E8",
    flag: "on",
    answer: "no",
    select: "Large",
    several: "large",
    ...moments("4 March 2027", "7:30 pm", "2027-01-05 09:30:00"),
    stops: '[{"city": " Rome "}]',
    empty: null,
  },
};

for (const [name, spellings] of Object.entries(SPELLINGS)) {
  test(`through the runtime, in ${name} spellings`, async (t) => {
    const page = await openPage(t, browser, `${server.url}/script`);
    await eventually(async () => assert.equal((await findTool(page, "save")).backendNodeId, undefined));
    const result = await call(page, "save", { ...TYPED, ...CHOSEN, ...NESTED, ...spellings });
    assert.equal(result.status, "ok", result.text);
    assert.equal(await received(), EXPECTED);

    // The form that the agent filled holds the same values.
    await submit(page);
    assert.equal(await received(), EXPECTED);
    assert.deepEqual(page.errors, []);
  });
}

test("through the browser's own form tool", async (t) => {
  const page = await openPage(t, browser, `${server.url}/plain`);
  const { backendNodeId, inputSchema } = await findTool(page, "save");
  assert.ok(backendNodeId);
  const input = { ...TYPED, ...CHOSEN, ...BY_PATH, "home.overnight": true };
  // As an agent would, this follows the browser's schema, which asks for strings where it would round.
  for (const [name, value] of Object.entries(input)) {
    assert.ok(inputSchema.properties[name], `the browser's schema lacks ${name}`);
    if (inputSchema.properties[name].type === "string") input[name] = `${value}`;
  }
  const [outcome] = await callTool(page, "save", input);
  assert.equal(outcome.status, "ok", outcome.text);
  assert.equal(await received(), EXPECTED);
});

test("the browser and the server judge a pattern alike", async (t) => {
  const page = await openPage(t, browser, `${server.url}/plain`);
  for (const [code, isValid] of Object.entries({ É12: true, Ж0: true, é12: false, A١: false, xA1: false, A1x: false })) {
    await control(page, "code").fill(code);
    assert.equal(await control(page, "code").evaluate((input) => input.validity.valid), isValid, code);
    const response = await fetch(`${server.url}/save/_check`, { method: "POST", body: new URLSearchParams({ code }) });
    const { errors } = (await response.json()).structuredContent;
    assert.equal(!errors.some(({ field }) => field === "code"), isValid, code);
  }
});

test("axe finds nothing on any control, or on the quick start's form", async (t) => {
  const hello = await startServer("hello");
  t.after(hello.stop);
  for (const url of [`${server.url}/script`, hello.url]) {
    const page = await openPage(t, browser, url);
    assert.deepEqual(await axeViolations(page), [], url);
    await page.locator("form").evaluate((form) => form.setAttribute("novalidate", ""));
    await submit(page);
    await page.locator(".webmcp-summary:focus").waitFor();
    assert.deepEqual(await axeViolations(page), [], `${url} with errors`);
  }
});
