// How long the runtime takes over a change to the document, on a page with 1,000 forms.

import { launch, startServer } from "../tests/browser/support/index.js";

const FORMS = 1000;
const TARGET = 0.5;

/** Runs in the page. Mutation observers run before the awaited promise settles. */
async function measure(forms) {
  const [first] = document.querySelectorAll("section[data-key]");
  for (const section of document.querySelectorAll("section[data-key]")) section.remove();
  for (let number = 0; number < forms; number++) {
    const section = first.cloneNode(true);
    const marker = section.querySelector("template[data-webmcp]");
    marker.dataset.webmcp = marker.dataset.webmcp.replaceAll("P-1", `P-${number}`);
    document.querySelector("main").append(section);
  }

  async function median(changes, change) {
    const rounds = [];
    for (let round = 0; round < 9; round++) {
      await new Promise((resolve) => setTimeout(resolve, 50));
      const start = performance.now();
      for (let count = 0; count < changes; count++) await change();
      rounds.push((performance.now() - start) / changes);
    }
    return rounds.sort((a, b) => a - b)[4];
  }

  const status = document.getElementById("status");
  const section = document.querySelector("section[data-key]");
  return {
    content: await median(200, () => status.replaceChildren(document.createElement("span"))),
    attribute: await median(200, () => status.toggleAttribute("hidden")),
    form: await median(4, () => section.toggleAttribute("hidden")),
  };
}

const [server, browser] = await Promise.all([startServer("runtime_fixture"), launch()]);
try {
  const page = await browser.newPage();
  await page.goto(`${server.url}/list`);
  const { content, attribute, form } = await page.evaluate(measure, FORMS);
  const row = (name, time, verdict = "") =>
    console.log(`${name.padEnd(36)}${time.toFixed(3).padStart(8)} ms${verdict}`);
  const verdict = (time) => `  under ${TARGET}, ${time < TARGET ? "met" : "MISSED"}`;
  row("New content outside any form", content, verdict(content));
  row("An attribute outside any form", attribute, verdict(attribute));
  row("Hiding or showing a form", form);
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
