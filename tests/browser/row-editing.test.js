// Adding and removing rows by hand, in Chromium and in Firefox.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { axeViolations, call, eventually, launch, launchFirefox, pageContext } from "./support/index.js";
import { draftsReady, openPage, startServer, without } from "./support/index.js";
import { PEOPLE, bookThree, passengers, removeButton, rowsReady } from "./support/travel.js";

let travel, planner;
before(async () => ([travel, planner] = await Promise.all([startServer("travel"), startServer("rows_fixture")])));
after(() => Promise.all([travel?.stop(), planner?.stop()]));

const [ANN, BO, CY] = PEOPLE;
const task = (title, ...subtasks) => ({ title, subtasks: subtasks.map((title) => ({ title })) });
const button = (page, name, path) => page.locator(`[name=${name}][value="${path}"]`);
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

const expectPassengers = (page, people) => eventually(async () => assert.deepEqual(await passengers(page), people));

async function open(t, browser, url) {
  const page = await openPage(t, browser, url);
  await rowsReady(page);
  await draftsReady(page);
  return page;
}

async function typeTasks(page, tasks) {
  for (const [index, { title, subtasks }] of tasks.entries()) {
    await button(page, "_add", "tasks").click();
    await page.keyboard.type(title);
    for (const subtask of subtasks) {
      await button(page, "_add", `tasks[${index}].subtasks`).click();
      await page.keyboard.type(subtask.title);
    }
  }
}

async function saveTasks(page) {
  await press(page, "Save");
  return JSON.parse(await page.textContent(".webmcp-status"));
}

async function leaveAndComeBack(page) {
  await page.evaluate(() => (globalThis.wasLeft = true));
  await page.getByRole("link", { name: "Travel documents" }).click();
  await page.getByRole("heading", { name: "Received" }).waitFor();
  await page.goBack();
  await rowsReady(page);
  assert.equal(await page.evaluate(() => globalThis.wasLeft), undefined, "the page came from the cache");
}

const BROWSERS = {
  chromium: launch,
  firefox: () => launchFirefox({ "browser.sessionhistory.max_total_viewers": 0 }),
};

for (const [name, start] of Object.entries(BROWSERS)) {
  describe(name, { skip: without(name) }, () => {
    let browser;
    before(async () => (browser = await start()));
    after(() => browser.close());

    test("rows inside rows keep their own names when the row around them moves", async (t) => {
      const page = await open(t, browser, planner.url);
      const tasks = [task("wash", "soap"), task("cook", "peel", "boil", "mash"), task("sweep", "up", "down")];
      await typeTasks(page, tasks);
      await button(page, "_remove", "tasks[0]").click();
      await button(page, "_add", "tasks[1].subtasks").click();
      await page.keyboard.type("tasks[1]");
      await button(page, "_remove", "tasks[0].subtasks[0]").click();

      assert.deepEqual(await axeViolations(page), []);
      const names = (await page.locator("form").ariaSnapshot()).match(/button "Remove[^"]*"/g);
      assert.deepEqual([names.length, new Set(names).size], [7, 7], `${names}`);
      assert.deepEqual(await saveTasks(page), [task("cook", "boil", "mash"), task("sweep", "up", "down", "tasks[1]")]);
    });

    test("the error summary follows the rows", async (t) => {
      const page = await open(t, browser, planner.url);
      await typeTasks(page, [task("nap"), task("cook", "peel", "nap"), task("nap")]);
      await press(page, "Save");
      const links = page.locator(".webmcp-summary a");
      await links.first().waitFor();
      await rowsReady(page);

      await button(page, "_remove", "tasks[1].subtasks[0]").click();
      assert.equal(await links.nth(1).textContent(), "Task 2, Task 1, Title: is not work");
      await button(page, "_remove", "tasks[0]").click();
      assert.deepEqual(await links.allTextContents(), [
        "Task 1, Task 1, Title: is not work",
        "Task 2, Title: is not work",
      ]);
      await links.first().click();
      assert.equal(await page.locator(":target").getAttribute("name"), "tasks[0].subtasks[0].title");
      assert.deepEqual(await axeViolations(page), []);

      await button(page, "_remove", "tasks[0]").click();
      await button(page, "_remove", "tasks[0]").click();
      assert.equal(await page.locator(".webmcp-summary").count(), 0);
    });

    // Firefox's driver sends a double click as two single ones.
    for (const index of name === "chromium" ? [0, 1, 2] : []) {
      test(`a double click on Remove takes row ${index + 1} and touches nothing else`, async (t) => {
        const page = await open(t, browser, await bookThree(travel));
        await page.evaluate(() => {
          globalThis.clicks = 0;
          for (const type of ["mousedown", "click"]) addEventListener(type, () => globalThis.clicks++);
        });
        await removeButton(page, index).dblclick();
        assert.deepEqual(await passengers(page), PEOPLE.toSpliced(index, 1));
        assert.equal(await page.evaluate(() => globalThis.clicks), 2);

        await page.getByLabel("Email").dblclick();
        assert.equal(await page.evaluate(() => globalThis.clicks), 6);
      });
    }

    test("Back without the cache keeps the rows as they were left", async (t) => {
      const url = await bookThree(travel);
      const page = await open(t, browser, url);
      await removeButton(page, 0).click();
      await page.getByLabel("Full name").first().fill("Bo Renamed");
      await press(page, "Add Passenger");
      await page.keyboard.type("Di Example");
      await page.getByLabel("Requests").fill("Aisle");
      await leaveAndComeBack(page);

      const added = { name: "Di Example", born: "", meal: "" };
      await expectPassengers(page, [{ ...BO, name: "Bo Renamed" }, CY, added]);
      assert.equal(await page.getByLabel("Requests").inputValue(), "Aisle");
    });

    test("Back keeps what was typed in rows that have not moved", async (t) => {
      const page = await open(t, browser, await bookThree(travel));
      await page.getByLabel("Full name").last().fill("Cy Renamed");
      await leaveAndComeBack(page);
      await expectPassengers(page, [ANN, BO, { ...CY, name: "Cy Renamed" }]);
    });

    test("a reload never mixes the rows", async (t) => {
      const page = await open(t, browser, await bookThree(travel));
      await removeButton(page, 0).click();
      await page.getByLabel("Full name").first().fill("Bo Renamed");
      await page.reload();
      await rowsReady(page);
      // Firefox may restore the typing, into the row that it was in.
      const [first, second, third] = await passengers(page);
      assert.deepEqual([first, { ...second, name: BO.name }, third], PEOPLE);
    });
  });
}

describe("with an agent", () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  test("rows inside rows are filled", async (t) => {
    const page = await open(t, browser, planner.url);
    const tasks = [task("cook", "peel", "boil"), task("sweep", "up", "down")];
    assert.equal((await call(page, "plan", { tasks })).status, "awaiting_user");
    await press(page, "Save");
    await eventually(async () => {
      const { last_call } = await pageContext(page);
      assert.equal(last_call.text, JSON.stringify(tasks, ["subtasks", "title"]));
    });
  });

  test("Back keeps a shorter list, also after the server has sent the form again", async (t) => {
    const page = await open(t, browser, await bookThree(travel));
    await call(page, "change_booking", { passengers: [{ row_number: 1, remove_row: true }] });
    await page.getByLabel("Phone").fill("no");
    await press(page, "Save changes");
    await page.locator(".webmcp-summary").waitFor();
    await leaveAndComeBack(page);
    await expectPassengers(page, [BO, CY]);
  });

  test("no control is described by an error that has gone", async (t) => {
    const page = await open(t, browser, planner.url);
    await typeTasks(page, [task("nap", "nap")]);
    await press(page, "Save");
    await page.locator(".webmcp-summary").waitFor();
    await call(page, "plan", { tasks: [{ row_number: 1, remove_row: true }, { row_number: 0, ...task("cook", "peel") }] });
    assert.equal(await page.locator(".webmcp-error, [aria-describedby*=error]").count(), 0);
  });
});
