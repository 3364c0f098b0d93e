import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, call, eventually, expectTools, findTool, inDays, lastCall, launch, openPage, pageContext, startServer } from "./support/index.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("travel"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const SEARCH = { from: "AMS", to: "MUC", outbound: inDays(30), return: inDays(37) };
const TRIP = `/trips/NL151-${SEARCH.outbound}_NL511-${SEARCH.return}`;
const ANN = { name: "Ann Example", born: "1990-05-01", meal: "vegetarian" };
const BO = { name: "Bo Example", born: "2015-11-30", meal: null };
const PARTY = { passengers: [ANN, BO], cabin: "business", contact: { email: "a@example.com", phone: "+31 20 555 0100" }, requests: "Aisle" };

const open = (t, path, options) => openPage(t, browser, server.url + path, options);
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const row = (page, number) => page.getByRole("group", { name: `Passenger ${number}` });
const scan = (name, mimeType, size) => ({ name, mimeType, buffer: Buffer.alloc(size) });

/** The path of a new booking. */
async function book() {
  const body = new URLSearchParams({ names_checked: true, cabin: PARTY.cabin, requests: PARTY.requests });
  const groups = { contact: PARTY.contact, "passengers[0]": ANN, "passengers[1]": BO };
  for (const [path, fields] of Object.entries(groups))
    for (const [name, value] of Object.entries(fields)) body.set(`${path}.${name}`, value ?? "");
  return (await fetch(server.url + TRIP, { method: "POST", body, redirect: "manual" })).headers.get("location");
}

/** What the server has stored of a booking's party. */
async function stored(t, path) {
  const { passengers, cabin, contact, requests } = (await pageContext(await open(t, path))).state;
  for (const passenger of passengers) delete passenger.id;
  return { passengers, cabin, contact, requests };
}

async function fillRow(page, number, { name, born, meal }) {
  await row(page, number).getByLabel("Full name").fill(name);
  await row(page, number).getByLabel("Date of birth").fill(born);
  if (meal) await row(page, number).getByLabel("Meal").selectOption(meal);
}

for (const javaScriptEnabled of [true, false]) {
  test(`a person searches, edits rows and books, ${javaScriptEnabled ? "with" : "without"} script`, async (t) => {
    const page = await open(t, "/", { javaScriptEnabled });
    await page.getByLabel("From").selectOption({ label: "Amsterdam" });
    await page.getByLabel("To", { exact: true }).selectOption({ label: "Munich" });
    await page.getByLabel("Outbound").fill(SEARCH.outbound);
    await page.getByLabel("Return").fill(inDays(29));
    await press(page, "Search flights");
    await page.getByRole("link", { name: `Return: must not be before the outbound date, ${SEARCH.outbound}` }).waitFor();
    await page.getByLabel("Return").fill(SEARCH.return);
    await press(page, "Search flights");
    await page.getByRole("link", { name: "Select" }).first().click();
    await page.waitForURL(server.url + TRIP);
    if (javaScriptEnabled) await expectTools(page, ["book_trip", "set_language"]);

    let posts = 0;
    page.on("request", (request) => (posts += request.method() === "POST" && !request.url().endsWith("/_check")));
    assert.equal(await page.getByRole("button", { name: "Remove Passenger" }).count(), 0);
    await fillRow(page, 1, ANN);
    await press(page, "Add Passenger");
    await fillRow(page, 2, { name: "Wrong Person", born: "2000-01-01" });
    await press(page, "Add Passenger");
    await fillRow(page, 3, BO);
    await row(page, 2).getByRole("button", { name: "Remove Passenger" }).click();
    await row(page, 3).waitFor({ state: "detached" });
    assert.equal(posts, javaScriptEnabled ? 0 : 3);

    const fare = +(await page.locator(".price b").innerText()).slice(1);
    // Without script there is no total, since it would not follow the form.
    const showsTotal = (euros) =>
      eventually(async () => assert.equal(await page.textContent(".webmcp-preview"), javaScriptEnabled ? `Total€${euros}` : ""));
    await showsTotal(fare * 2);
    await page.getByLabel("Business").check();
    await showsTotal(fare * 4);
    await page.getByLabel("Requests").fill(PARTY.requests);
    await page.getByLabel("The names are as in the passports").check();
    await page.getByLabel("Email").fill(PARTY.contact.email);
    await page.getByLabel("Phone").fill(PARTY.contact.phone);
    // Enter books; it does not press the first row's button.
    await page.getByLabel("Phone").press("Enter");
    await page.waitForURL(/\/bookings\//);
    assert.equal(await page.locator(".price b").innerText(), `€${fare * 4}`);
    assert.deepEqual(await stored(t, new URL(page.url()).pathname), PARTY);
  });
}

test("an agent searches among the airports that the database offers", async (t) => {
  const page = await open(t, "/");
  await expectTools(page, ["search_flights", "set_language"]);
  const { properties } = (await findTool(page, "search_flights")).inputSchema;
  assert.deepEqual(properties.to.enum, ["AMS", "BCN", "CPH", "MXP", "MUC", "OSL", "VIE"]);
  const refused = await call(page, "search_flights", { ...SEARCH, from: "LHR", return: inDays(29) });
  assert.deepEqual(refused.errors.map(({ field, code }) => `${field} ${code}`), ["from choice", "return before_outbound"]);

  const found = await call(page, "search_flights", { ...SEARCH, to: "munich" });
  assert.equal(found.data[0].url, TRIP);
  assert.equal(await page.locator(".offers > li").count(), 4);
  assert.equal(await page.getByLabel("To", { exact: true }).inputValue(), "MUC");
  assert.deepEqual(page.errors, []);
});

test("an agent fills the rows, and the visitor ticks the box and books", async (t) => {
  const page = await open(t, TRIP);
  const refused = await call(page, "book_trip", { ...PARTY, passengers: [ANN, { ...BO, born: inDays(9) }] });
  assert.equal(refused.text, "Not submitted. passengers[1].born: must not be in the future.");

  const filled = await call(page, "book_trip", { ...PARTY, passengers: [ANN, { ...BO, born: "30 November 2015" }] });
  assert.equal(filled.status, "awaiting_user", filled.text);
  assert.equal(await row(page, 2).getByLabel("Date of birth").inputValue(), BO.born);
  assert.deepEqual(await axeViolations(page), []);
  await page.getByLabel("The names are as in the passports").check();
  await press(page, "Book these flights");
  await page.waitForURL(/\/bookings\//);
  await lastCall(page, "ok");
  assert.deepEqual(await stored(t, new URL(page.url()).pathname), PARTY);
  assert.deepEqual(page.errors, []);
});

test("in the edit form an agent changes one field and clears another", async (t) => {
  const path = await book();
  const page = await open(t, path);
  const filled = await call(page, "change_booking", { contact: { email: "b@example.com" }, clear_fields: ["requests"] });
  assert.equal(filled.status, "awaiting_user", filled.text);
  assert.deepEqual(await stored(t, path), PARTY);
  await saveChanges(page);
  const contact = { ...PARTY.contact, email: "b@example.com" };
  assert.deepEqual(await stored(t, path), { ...PARTY, contact, requests: null });
});

async function saveChanges(page) {
  await Promise.all([page.waitForEvent("load"), press(page, "Save changes")]);
  await page.getByRole("status").getByText("The booking is changed.").waitFor();
}

async function change(page, args) {
  const result = await call(page, "change_booking", args);
  assert.equal(result.status, "awaiting_user", result.text);
}

test("a name that the visitor has corrected outlasts an agent's two calls", async (t) => {
  const path = await book();
  const page = await open(t, path);
  await row(page, 1).getByLabel("Full name").fill("Anne Example");
  await change(page, { passengers: [{ row_number: 2, meal: "standard" }] });
  await change(page, { cabin: "economy" });
  await saveChanges(page);
  const passengers = [{ ...ANN, name: "Anne Example" }, { ...BO, meal: "standard" }];
  assert.deepEqual(await stored(t, path), { ...PARTY, passengers, cabin: "economy" });
});

test("an agent adds, moves and removes passengers, and none gets another's values", async (t) => {
  const path = await book();
  const page = await open(t, path);
  const cy = { name: "Cy Example", born: "1961-02-14", meal: null };
  const unnumbered = await call(page, "change_booking", { passengers: [{ name: cy.name }] });
  assert.equal(unnumbered.status, "invalid");
  assert.match(unnumbered.text, /row_number.*Ann Example.*Bo Example/s);

  await row(page, 2).getByLabel("Meal").selectOption("standard");
  await change(page, { passengers: [{ row_number: 0, ...cy }, { row_number: 2, move_to: 1 }] });
  await change(page, { passengers: [{ row_number: 2, remove_row: true }] });
  await saveChanges(page);
  assert.deepEqual(await stored(t, path), { ...PARTY, passengers: [{ ...BO, meal: "standard" }, cy] });
});

test("in the edit form a person removes a row and empties a field", async (t) => {
  const path = await book();
  const page = await open(t, path);
  await expectTools(page, ["change_booking", "set_language"]);
  await row(page, 1).getByRole("button", { name: "Remove Passenger" }).click();
  await page.getByLabel("Phone").clear();
  await saveChanges(page);
  assert.deepEqual(await stored(t, path), { ...PARTY, passengers: [BO], contact: { ...PARTY.contact, phone: null } });
});

test("a person uploads a file within its limits", async (t) => {
  const page = await open(t, `${await book()}/documents`);
  await page.getByLabel("Passenger").selectOption(BO.name);
  const refusals = [
    [scan("a.pdf", "application/pdf", 2 * 1024 * 1024 + 1), /must be at most 2 MB/],
    [scan("a.txt", "text/plain", 1), /must be a file of type/],
  ];
  for (const [file, message] of refusals) {
    await page.getByLabel("Passport or visa").setInputFiles(file);
    await press(page, "Upload");
    await page.getByRole("link", { name: message }).waitFor();
  }
  await page.getByLabel("Passport or visa").setInputFiles(scan("Reisepaß <1>.pdf", "application/pdf", 2 * 1024 * 1024));
  await press(page, "Upload");
  await page.getByText(`${BO.name}: Reisepaß <1>.pdf`).waitFor();
});

test("an agent picks the passenger, and only the visitor the file", async (t) => {
  const page = await open(t, `${await book()}/documents`);
  assert.deepEqual(Object.keys((await findTool(page, "add_document")).inputSchema.properties), ["passenger"]);
  await page.getByLabel("Passport or visa").setInputFiles(scan("visa.png", "image/png", 10));
  assert.equal((await call(page, "add_document", { passenger: ANN.name })).status, "awaiting_user");
  await press(page, "Upload");
  await page.getByText(`${ANN.name}: visa.png`).waitFor();
  await lastCall(page, "ok");
});

for (const javaScriptEnabled of [true, false]) {
  test(`${javaScriptEnabled ? "with" : "without"} script, a document goes with its passenger or is deleted`, async (t) => {
    const path = await book();
    const page = await open(t, `${path}/documents`, { javaScriptEnabled });
    for (const { name } of [ANN, BO]) {
      await page.getByLabel("Passenger").selectOption(name);
      await page.getByLabel("Passport or visa").setInputFiles(scan("id.pdf", "application/pdf", 10));
      await press(page, "Upload");
      await page.getByText(`${name}: id.pdf`).waitFor();
    }
    await page.goto(server.url + path);
    await row(page, 1).getByRole("button", { name: "Remove Passenger" }).click();
    await row(page, 2).waitFor({ state: "detached" });
    await row(page, 1).getByLabel("Full name").fill("Bob Example");
    await saveChanges(page);

    await page.goto(`${server.url}${path}/documents`);
    assert.deepEqual(await page.locator(".documents span").allInnerTexts(), ["Bob Example: id.pdf"]);
    if (javaScriptEnabled) assert.deepEqual(await axeViolations(page), []);
    await press(page, "Delete Bob Example: id.pdf");
    await page.getByText("No documents yet.").waitFor();
  });
}

test("German reaches the form, the schema and the results", async (t) => {
  const page = await open(t, `/flights?${new URLSearchParams(SEARCH)}`);
  await page.getByRole("link", { name: "Deutsch" }).click();
  await page.getByRole("heading", { name: "Wählen Sie Ihre Flüge" }).waitFor();
  assert.equal(await page.getByLabel("Nach").locator(":checked").innerText(), "München");
  await eventually(async () => {
    const { description, inputSchema } = await findTool(page, "search_flights");
    assert.match(description, /^Flüge finden/);
    assert.equal(inputSchema.properties.return.title, "Rückflug");
  });
  const { text, errors } = await call(page, "search_flights", { from: "Wien", to: "VIE" });
  assert.equal(text, "Nicht gesendet. outbound: ist erforderlich. to: muss sich vom Abflugort unterscheiden.");
  assert.equal(errors[0].code, "required");

  await page.goto(server.url + TRIP);
  assert.match((await call(page, "book_trip", PARTY)).text, /^Noch nicht ausgeführt/);
  await page.getByRole("group", { name: "Passagier 2" }).getByRole("button", { name: "Passagier entfernen" }).waitFor();
});

test("an agent changes the language, once the visitor agrees", async (t) => {
  const page = await open(t, TRIP);
  assert.equal((await call(page, "set_language", { language: "Deutsch" })).status, "awaiting_user");
  await press(page, "Confirm");
  await page.getByRole("heading", { name: "Wer fliegt?" }).waitFor();
  assert.equal(page.url(), server.url + TRIP);
});

test("no words of a German page are left in English", async (t) => {
  const booking = await book();
  const words = async (path, locale) => {
    const page = await open(t, path, { locale });
    return (await page.locator("body").innerText()).match(/\p{L}*\p{Ll}\p{L}+/gu);
  };
  const alike = "Northlight Air Amsterdam Barcelona Oslo Standard Economy Business Ann Bo Example in".split(" ");
  for (const path of ["/", `/flights?${new URLSearchParams(SEARCH)}`, TRIP, booking, `${booking}/documents`, "/trips/x"]) {
    const [english, german] = [await words(path, "en"), await words(path, "de")];
    assert.deepEqual(german.filter((word) => english.includes(word) && !alike.includes(word)), [], path);
  }
});

test("the browser's own form tool keeps a schema with umlauts", async (t) => {
  const prepare = (page) => page.route("**/_webmcp/**/*.js", (route) => route.abort());
  const page = await open(t, "/", { locale: "de", prepare });
  const { backendNodeId, inputSchema } = await findTool(page, "search_flights");
  assert.ok(backendNodeId);
  assert.match(inputSchema.properties.to.description, /MUC: München/);
});

test("axe finds nothing on any form, blank or with errors, and nothing overflows a phone", async (t) => {
  const booking = await book();
  for (const path of ["/", `/flights?${new URLSearchParams(SEARCH)}`, TRIP, booking, `${booking}/documents`]) {
    const page = await open(t, path, { viewport: { width: 320, height: 700 } });
    assert.deepEqual(await axeViolations(page), [], path);
    await page.locator("form").evaluate((form) => {
      form.noValidate = true;
      for (const control of form.querySelectorAll("[required]:not([type=checkbox])")) control.value = "";
    });
    await page.locator("button.button").click();
    await page.locator(".webmcp-summary:focus").waitFor();
    assert.deepEqual(await axeViolations(page), [], `${path} with errors`);
    assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 320, path);
  }
});
