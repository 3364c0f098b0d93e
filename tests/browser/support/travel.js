// What the tests of the travel example share.

import assert from "node:assert/strict";

import { eventually } from "./browser.js";
import { inDays } from "./dates.js";

export const PEOPLE = [
  { name: "Ann Example", born: "1990-05-01", meal: "vegetarian" },
  { name: "Bo Example", born: "2015-11-30", meal: "" },
  { name: "Cy Example", born: "1961-02-14", meal: "standard" },
];

export const ONE_WAY = `/trips/NL151-${inDays(30)}`;

/** The address of a new booking for `PEOPLE`. */
export async function bookThree({ url }) {
  const body = new URLSearchParams({ names_checked: true, "contact.email": "a@example.com" });
  for (const [index, person] of PEOPLE.entries()) {
    for (const [name, value] of Object.entries(person)) body.set(`passengers[${index}].${name}`, value);
  }
  const response = await fetch(url + ONE_WAY, { method: "POST", body, redirect: "manual" });
  return url + response.headers.get("location");
}

/** The passengers as the form shows them. */
export const passengers = (page) =>
  page.$$eval("[data-webmcp-row]", (rows) =>
    rows.map((row) => {
      const controls = [...row.querySelectorAll("[name*='].']:not(button, [type=hidden])")];
      return Object.fromEntries(controls.map(({ name, value }) => [name.split(".")[1], value]));
    }),
  );

export const removeButton = (page, index) => page.locator(`[name=_remove][value="passengers[${index}]"]`);

/** Waits until the page handles its row buttons itself. */
export const rowsReady = (page) =>
  eventually(async () => {
    const isReady = await page.evaluate(async () => {
      const loaded = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/rows.js"));
      return !!(loaded && (await import(loaded.name)));
    });
    assert.ok(isReady, "rows.js has not loaded");
  });
