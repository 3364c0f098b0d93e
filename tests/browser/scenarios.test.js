// Plays tests/scenarios.json in Chromium. tests/tests/conditional/scenarios.rs plays it in the test client, and
// describes its steps.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { call, eventually, launch, openPage, pageContext, root, startServer } from "./support/index.js";

const SCENARIOS = JSON.parse(readFileSync(join(root, "tests/scenarios.json"), "utf8"));
const VERBS = ["open", "type", "send", "call", "confirm", "elsewhere"];
const SUBMIT = "button:not([type=button],[formnovalidate],.webmcp-default-button)";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("scenario_fixture"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

async function enterRows(form, path, values) {
  const rows = form.locator(`[data-webmcp-row^="${path}["]`);
  for (let count = await rows.count(); count < values.length; count++) {
    await form.locator(`[name=_add][value="${path}"]`).click();
    await rows.nth(count).waitFor();
  }
  for (const [index, value] of values.entries()) await enter(form, `${path}[${index}]`, value);
}

/** Enters a value with real clicks and keys, which only reach what shows. Returns the button that it asks for. */
async function enter(form, path, value) {
  if (typeof value === "object" && !Array.isArray(value)) {
    let button;
    for (const [name, member] of Object.entries(value)) {
      button = (await enter(form, path ? `${path}.${name}` : name, member)) ?? button;
    }
    return button;
  }
  if (await form.locator(`[data-webmcp-rows="${path}"]`).count()) return enterRows(form, path, value);

  const named = `[name="${path}"]:not([type=hidden],.webmcp-default-button)`;
  const controls = form.locator(named);
  const type = await controls.first().evaluate((control) => control.type);
  if (type === "submit") return form.locator(`${named}[value="${value}"]`);
  if (type === "select-one") await controls.selectOption(`${value}`);
  else if (type === "radio") await form.locator(`${named}[value="${value}"]`).check();
  else if (type !== "checkbox") await controls.fill(`${value}`);
  else {
    const wanted = [value].flat().map(String);
    for (const box of await controls.all()) await box.setChecked(wanted.includes(await box.getAttribute("value")));
  }
  return undefined;
}

/** Submits, and reads the outcome where an agent would, or else from the next page's JSON-LD. */
async function submit(page, press, isAgents) {
  if (isAgents) {
    const earlier = (await pageContext(page)).last_call;
    await press();
    return eventually(async () => {
      const { last_call } = await pageContext(page);
      assert.notDeepEqual(last_call, earlier);
      assert.notEqual(last_call.status, "awaiting_user");
      return last_call;
    });
  }
  await Promise.all([page.waitForEvent("load"), press()]);
  return JSON.parse(await page.locator('script[type="application/ld+json"]').textContent());
}

async function play(visit, step) {
  const { page, hasScript } = visit;
  const verb = VERBS.find((verb) => verb in step);
  const target = step[verb].replace("{unique}", visit.unique);
  if (verb === "open" || verb === "elsewhere") {
    const response = await (verb === "open"
      ? page.goto(server.url + target)
      : page.request.post(server.url + target, { data: step.with }));
    assert.equal(response.status(), 200);
    return undefined;
  }
  if (verb === "call") {
    const result = await call(page, target, step.with);
    if (result.url) await page.waitForURL(server.url + result.url);
    return result;
  }

  const form = page.locator(`form#${target}`);
  const chosen = await enter(form, "", step.with ?? {});
  if (verb === "type") return undefined;
  if (step.unchecked === true || (step.unchecked && !hasScript)) {
    await form.evaluate((form) => (form.noValidate = true));
  }
  const agents = form.locator("button[data-webmcp-filled]");
  const button = chosen ?? ((await agents.count()) ? agents : form.locator(SUBMIT).first());
  const isAgents = ["awaiting", "failed"].includes(await form.getAttribute("data-webmcp-state"));
  assert.ok(isAgents || verb === "send", "no call is waiting");
  const press = () => (step.enter_in ? form.locator(`[name="${step.enter_in}"]`).press("Enter") : button.click());
  return submit(page, press, isAgents);
}

function judge(result, step, place) {
  place += `: ${JSON.stringify(result)}`;
  assert.ok(step.input || step.errors || step.result, place);
  const errors = (result.errors ?? []).map(({ field, code }) => `${field} ${code}`);
  assert.deepEqual(errors, step.errors ?? [], place);
  // The text of a call that navigates goes on to say where.
  if (step.input) assert.deepEqual(JSON.parse(result.text.match(/^{.*}/)[0]), step.input, place);
  for (const [member, expected] of Object.entries(step.result ?? {})) {
    assert.deepEqual(result[member] ?? null, expected, place);
  }
  assert.ok(!step.omits || !result.text.includes(step.omits), place);
}

for (const [name, steps] of Object.entries(SCENARIOS)) {
  for (const hasScript of steps.some((step) => step.call) ? [true] : [true, false]) {
    test(hasScript ? name : `${name}, without script`, async (t) => {
      const page = await openPage(t, browser, "about:blank", { javaScriptEnabled: hasScript });
      const visit = { page, hasScript, unique: randomUUID() };
      for (const [index, step] of steps.entries()) {
        const result = await play(visit, step);
        if (result) judge(result, step, `step ${index + 1}`);
      }
      assert.deepEqual(
        page.errors.filter((error) => !/status of (409|422)/.test(error)),
        [],
      );
    });
  }
}
