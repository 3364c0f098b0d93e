// Real widget libraries on the examples' forms.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { build } from "esbuild";

import { call, expectTools, inDays, launch, npmFile, openPage } from "./support/index.js";
import { pageContext, root, startServer } from "./support/index.js";
import { PEOPLE, bookThree, passengers } from "./support/travel.js";

let browser, bistro, travel;
before(async () => {
  [browser, bistro, travel] = await Promise.all([launch(), startServer("bistro"), startServer("travel")]);
});
after(() => Promise.all([browser?.close(), bistro?.stop(), travel?.stop()]));

const [, BO, CY] = PEOPLE;
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

let day = 0;
const reservation = () => ({
  name: "Test Guest",
  email: "guest@example.com",
  date: inDays(40 + ++day),
  time: "19:30",
  guests: 2,
  seating: "bar",
});

async function open(t, url, [script, style], setUp) {
  const page = await openPage(t, browser, url);
  if (style) await page.addStyleTag({ path: npmFile(style) });
  if (script) await page.addScriptTag(typeof script === "string" ? { path: npmFile(script) } : script);
  await page.evaluate(setUp);
  return page;
}

/** Makes a call whose values are all shown, so that neither visitor nor agent is warned. */
async function fill(page, tool, input) {
  const { status, text } = await call(page, tool, input);
  assert.equal(status, "awaiting_user", text);
  assert.doesNotMatch(text + (await page.textContent(".webmcp-notice")), /may not show/);
}

async function reserve(page) {
  await press(page, "Reserve a table");
  await page.getByText("Your table is booked").waitFor();
  return (await pageContext(page)).state;
}

async function saveMeals(page) {
  await press(page, "Save changes");
  await page.getByText("The booking is changed.").waitFor();
  return (await passengers(page)).map(({ meal }) => meal);
}

const SELECTS = {
  "Tom Select": {
    files: ["tom-select/dist/js/tom-select.complete.js", "tom-select/dist/css/tom-select.css"],
    setUp: () => document.querySelectorAll("select").forEach((select) => new globalThis.TomSelect(select)),
    widget: ".ts-wrapper",
    item: ".item",
    option: ".option",
  },
  "Choices.js": {
    files: ["choices.js/public/assets/scripts/choices.js", "choices.js/public/assets/styles/choices.css"],
    setUp: () => document.querySelectorAll("select").forEach((select) => new globalThis.Choices(select)),
    widget: ".choices",
    item: "[data-item]:not(.choices__placeholder)",
    option: ".choices__item--choice",
  },
};

for (const [library, { files, setUp, widget, item, option }] of Object.entries(SELECTS)) {
  describe(library, () => {
    const shown = (page) =>
      page.$$eval(widget, (widgets, item) => widgets.map((one) => [...one.querySelectorAll(item)].map(({ textContent }) => textContent).sort().join()), item);

    test("shows and sends an agent's choices, and an emptied one", async (t) => {
      const page = await open(t, await bookThree(travel), files, setUp);
      const meals = ["gluten_free", "vegetarian", ""];
      await fill(page, "change_booking", { passengers: meals.map((meal, index) => ({ row_number: index + 1, meal })) });
      assert.deepEqual(await shown(page), ["Gluten-free", "Vegetarian", ""]);
      assert.deepEqual(await saveMeals(page), meals);
      assert.deepEqual(page.errors, []);
    });

    test("keeps the visitor's pick through a call about something else", async (t) => {
      const page = await open(t, await bookThree(travel), files, setUp);
      await expectTools(page, ["change_booking", "set_language"]);
      await page.locator(widget).first().click();
      await page.locator(widget).first().locator(option, { hasText: "Gluten-free" }).click();
      await fill(page, "change_booking", { cabin: "business" });
      assert.deepEqual(await shown(page), ["Gluten-free", "", "Standard"]);
      assert.deepEqual(await saveMeals(page), ["gluten_free", BO.meal, CY.meal]);
    });

    test("replaces several choices", async (t) => {
      const page = await open(t, bistro.url, files, () => {
        const boxes = [...document.querySelectorAll("[name=extras]")];
        const select = Object.assign(document.createElement("select"), { name: "extras", multiple: true });
        select.append(...boxes.map(({ value }) => new Option(value, value)));
        boxes[0].closest("fieldset").replaceWith(select);
        document.querySelector("#search_menu").remove();
      });
      await page.evaluate(setUp);
      const booking = reservation();
      await fill(page, "reserve_table", { ...booking, extras: ["high_chair", "cake"] });
      await fill(page, "reserve_table", { ...booking, extras: ["cake", "flowers"] });
      assert.deepEqual(await shown(page), ["cake,flowers"]);
      assert.deepEqual((await reserve(page)).extras.sort(), ["cake", "flowers"]);
    });
  });
}

describe("flatpickr with altInput", () => {
  const files = ["flatpickr/dist/flatpickr.js", "flatpickr/dist/flatpickr.css"];
  const setUp = () => void globalThis.flatpickr("[name=date]", { altInput: true, altFormat: "d/m/Y" });
  const shown = (page) => page.locator("[name=date] + input");
  const european = (date) => date.split("-").reverse().join("/");

  test("shows and sends an agent's date", async (t) => {
    const page = await open(t, bistro.url, files, setUp);
    const booking = reservation();
    await fill(page, "reserve_table", booking);
    assert.equal(await shown(page).inputValue(), european(booking.date));
    assert.equal((await reserve(page)).date, booking.date);
  });

  test("keeps the visitor's date", async (t) => {
    const page = await open(t, bistro.url, files, setUp);
    await expectTools(page, ["search_menu", "check_availability", "reserve_table"]);
    await shown(page).click();
    await page.locator(".flatpickr-day.nextMonthDay").last().click();
    const picked = await shown(page).inputValue();
    await fill(page, "reserve_table", { ...reservation(), date: undefined });
    assert.equal(await shown(page).inputValue(), picked);
    assert.equal(european((await reserve(page)).date), picked);
  });
});

const REACT = `
  import { createElement, Fragment, useState } from "react";
  import { flushSync } from "react-dom";
  import { createRoot } from "react-dom/client";

  function Fields() {
    const [notes, setNotes] = useState("");
    const [newsletter, setNewsletter] = useState(false);
    return createElement(Fragment, null,
      createElement("textarea", { name: "notes", value: notes, onChange: (event) => setNotes(event.target.value) }),
      createElement("input", {
        type: "checkbox", name: "newsletter", value: "true", checked: newsletter,
        onChange: (event) => setNewsletter(event.target.checked),
      }),
      createElement("output", { title: newsletter ? "on" : "off" }, notes));
  }
  const place = document.querySelector("[name=notes]").parentElement;
  document.querySelector("[name=newsletter]").parentElement.remove();
  flushSync(() => createRoot(place).render(createElement(Fields)));
`;
const { outputFiles } = await build({ stdin: { contents: REACT, resolveDir: root }, bundle: true, write: false, minify: true });

const EDITORS = {
  EasyMDE: {
    files: ["easymde/dist/easymde.min.js", "easymde/dist/easymde.min.css"],
    setUp() {
      const element = document.querySelector("[name=notes]");
      new globalThis.EasyMDE({ element, spellChecker: false, autoDownloadFontAwesome: false, toolbar: false });
    },
    input: ".CodeMirror",
    shown: (page) => page.$eval(".CodeMirror", (editor) => editor.CodeMirror.getValue()),
  },
  React: {
    files: [{ content: outputFiles[0].text }],
    setUp() {},
    input: "[name=notes]",
    shown: (page) => page.textContent("output"),
  },
  "a widget with the two events": {
    files: [],
    setUp() {
      const notes = Object.assign(document.querySelector("[name=notes]"), { hidden: true });
      notes.style.display = "none";
      const editor = Object.assign(document.createElement("textarea"), { id: "editor" });
      notes.after(editor);
      notes.addEventListener("webmcp:fill", (event) => {
        editor.value = event.detail.values[0];
        event.preventDefault();
      });
      notes.addEventListener("webmcp:read", () => (notes.value = editor.value));
      notes.form.addEventListener("submit", () => (notes.value = editor.value));
    },
    input: "#editor",
    shown: (page) => page.inputValue("#editor"),
  },
};

for (const [library, { files, setUp, input, shown }] of Object.entries(EDITORS)) {
  describe(library, () => {
    async function type(page, text) {
      await page.click(input);
      await page.keyboard.press("Control+End");
      await page.keyboard.type(text);
    }

    test("shows an agent's text, and sends it with what the visitor adds", async (t) => {
      const page = await open(t, bistro.url, files, setUp);
      await fill(page, "reserve_table", { ...reservation(), notes: "Allergy:\nnuts", newsletter: true });
      assert.equal(await shown(page), "Allergy:\nnuts");
      if (library === "React") assert.equal(await page.getAttribute("output", "title"), "on");
      await type(page, ", eggs");
      const { notes, newsletter } = await reserve(page);
      assert.deepEqual([notes, newsletter], ["Allergy:\nnuts, eggs", true]);
      assert.deepEqual(page.errors, []);
    });

    test("keeps the visitor's text", async (t) => {
      const page = await open(t, bistro.url, files, setUp);
      await expectTools(page, ["search_menu", "check_availability", "reserve_table"]);
      await type(page, "No nuts");
      await fill(page, "reserve_table", reservation());
      assert.equal(await shown(page), "No nuts");
      assert.equal((await reserve(page)).notes, "No nuts");
    });
  });
}

test("behind an unknown widget, visitor and agent are told the field and its value", async (t) => {
  const page = await open(t, await bookThree(travel), [], () => {
    document.querySelector('[name="passengers[0].meal"]').style.display = "none";
    document.querySelector('[name="contact.phone"]').type = "hidden";
    document.querySelector("[name=requests]").style.display = "none";
    // Its label stands for it.
    document.querySelector("[value=business]").style.display = "none";
  });
  const contact = { phone: "+31 20 555 0100" };
  const changes = { passengers: [{ row_number: 1, meal: "gluten_free" }], contact, cabin: "business" };
  const { text } = await call(page, "change_booking", changes);
  const warning = /but it will send them\. Meal: Gluten-free; Phone: \+31 20 555 0100($|\n|\. Filled in, but not sent)/;
  assert.match(text, warning);
  assert.match(await page.textContent(".webmcp-notice"), warning);
});

test("a page without widgets does not load their module", async (t) => {
  const page = await openPage(t, browser, await bookThree(travel));
  await fill(page, "change_booking", { passengers: [{ row_number: 2, move_to: 1 }] });
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name).join());
  assert.match(loaded, /call\.js/);
  assert.doesNotMatch(loaded, /widgets\.js/);
});
