// What can happen. An event is written as words, such as `type note 2` or `save offline`.
//
// Each kind has a `weight`, says `when` it can happen, `pick`s its further words at random, and is played by `act`.
// That returns what the checks need to know of it, or nothing if it does not fit the page.

import { keyOf } from "./order.js";
import { ORDER, TOOL } from "./site.js";
import { until } from "./tab.js";

const FAULTS = ["offline", "502-before", "502-after"];
const MOST_LINES = 5;
const CHANGES = ["title", "remarks", "no-remarks", "urgent", "item", "note", "no-note", "gift", "add", "remove"];
const IN_A_LINE = ["item", "note", "no-note", "gift", "remove", "move", "cost"];

/** The browser would not send a form with a blank line, which a reload can bring. */
const hasForm = ({ view }) => !!view.form?.lines.every(keyOf);

/** A change, and the number of a line if it needs one. */
function pickChange(random, changes, order) {
  const change = random.of(changes);
  return IN_A_LINE.includes(change) ? [change, 1 + random.below(order.lines.length)] : [change];
}

/**
 * Makes the change in `order`, with a text by `author`. Returns the `field` and its `value`, and the `line` if it is
 * in one. Returns nothing if the order has no room for the change.
 */
function change(world, order, author, what, number) {
  const line = IN_A_LINE.includes(what) ? order.lines[number - 1] : undefined;
  if (IN_A_LINE.includes(what) && !line) return undefined;
  if (what === "add") {
    if (order.lines.length >= MOST_LINES) return undefined;
    const item = `${world.newKey()}-${world.newText(author)}`;
    order.lines.push({ item, note: null, gift: false });
    return { field: "item", value: item };
  }
  if (what === "remove" || what === "move") {
    order.lines.splice(number - 1, 1);
    if (what === "move") order.lines.splice(+number === 1 ? order.lines.length : 0, 0, line);
    return { line };
  }
  const authors = { banned: "banned", door_code: "secret", margin: "unshown", cost: "unshown" };
  const field = what === "banned" ? "title" : what.replace("no-", "");
  const owner = line ?? order;
  const text = () => (line ? `${keyOf(line)}-` : "") + world.newText(authors[what] ?? author);
  owner[field] = what.startsWith("no-") ? null : typeof owner[field] === "boolean" ? !owner[field] : text();
  return { field, value: owner[field], line };
}

/** The arguments with which an agent asks for a change that `change` has made in `order`. */
function argumentsFor(what, number, { field, value, line }, order) {
  const row = (members) => ({ lines: [{ row_number: +number, ...members }] });
  if (what === "add") return { lines: [{ row_number: 0, item: value }] };
  if (what === "remove") return row({ remove_row: true });
  if (what === "move") return row({ move_to: order.lines.indexOf(line) + 1 });
  if (line) return row({ [field]: value ?? "" });
  return value === null ? { clear_fields: [field] } : { [field]: value };
}

/** A model in strict mode sends `null` for each argument that it does not use. */
function withNulls({ lines, ...fields }) {
  const unused = { item: null, note: null, gift: null, remove_row: null, move_to: null };
  const rows = lines?.map((line) => ({ ...unused, ...line })) ?? null;
  return { title: null, remarks: null, urgent: null, clear_fields: null, ...fields, lines: rows };
}

async function during(world, fault, act) {
  if (fault === "offline") await world.context.setOffline(true);
  world.site.fault = fault;
  const result = await act();
  await world.tab.settle();
  world.site.fault = undefined;
  if (fault === "offline") await world.context.setOffline(false);
  return result;
}

async function open(world, path) {
  await world.tab.open(world.site.url + path);
  return { check: "opened", opensOrder: path === ORDER };
}

export const EVENTS = {
  type: {
    weight: 24,
    when: hasForm,
    pick: (random, { view }) => pickChange(random, [...CHANGES, "banned", "door_code", "no-code"], view.form),
    async act(world, what, number) {
      const { tab, view } = world;
      const expected = structuredClone(view.form);
      if (what === "no-code") {
        if (!("clearsCode" in view.form)) return undefined;
        await tab.tick("[type=checkbox]:not([name=urgent], [name^=lines])");
        return { check: "edited", expected };
      }
      const made = change(world, expected, "typed", what, number);
      if (!made) return undefined;
      const name = made.line ? `lines[${number - 1}].${made.field}` : made.field;
      if (what === "remove") await tab.press("Remove", number - 1);
      else if (what === "add") {
        await tab.press("Add");
        const { form } = await tab.look();
        const last = expected.lines.length - 1;
        if (form?.lines[last]) await tab.type(`lines[${last}].item`, made.value);
      } else if (typeof made.value === "boolean") await tab.tick(`[name="${name}"]`);
      else await tab.type(name, made.value);
      return { check: "edited", expected };
    },
  },

  call: {
    weight: 14,
    when: (world) => world.hasScript && hasForm(world),
    pick: (random, { view }) => [
      ...pickChange(random, [...CHANGES, "move", "banned"], view.form),
      ...(random.below(3) ? [] : ["strict"]),
      ...(random.below(10) ? [] : [random.of(FAULTS)]),
    ],
    async act(world, what, ...words) {
      const expected = structuredClone(world.view.form);
      const made = change(world, expected, "agent", what, words[0]);
      if (!made) return undefined;
      const named = argumentsFor(what, words[0], made, expected);
      const input = words.includes("strict") ? withNulls(named) : named;
      const fault = words.find((word) => FAULTS.includes(word));
      const result = await during(world, fault, () => world.tab.call("edit_order", input));
      return { check: "call", expected, input, result, fault };
    },
  },

  // One call removes a line, renames another and adds a third. Its numbers are those from before the call.
  "call-lines": {
    weight: 2,
    when: (world) => world.hasScript && hasForm(world) && world.view.form.lines.length > 1,
    pick: (random, { view }) => [0, 1].map(() => 1 + random.below(view.form.lines.length)),
    async act(world, removed, renamed) {
      const expected = structuredClone(world.view.form);
      if (removed === renamed || Math.max(removed, renamed) > expected.lines.length) return undefined;
      const ask = (what, number) =>
        argumentsFor(what, number, change(world, expected, "agent", what, number), expected).lines[0];
      const [rename, remove, add] = [ask("item", renamed), ask("remove", removed), ask("add")];
      const input = { lines: [remove, add, rename] };
      return { check: "call", expected, input, result: await world.tab.call("edit_order", input) };
    },
  },

  save: {
    weight: 20,
    when: hasForm,
    pick: (random) => (random.below(4) ? [] : [random.of(FAULTS)]),
    async act(world, fault) {
      await during(world, fault, () => world.tab.press("Save"));
      return { check: "save", saves: true, fault };
    },
  },

  "double-click": {
    weight: 3,
    when: hasForm,
    async act({ site, tab }) {
      let release;
      site.hold = new Promise((resolve) => (release = resolve));
      const isSent = () => site.traffic.some(({ method }) => method === "POST");
      await tab.doubleClick("Save", () => until(isSent, "the first click's post")).finally(release);
      return { check: "save", saves: true };
    },
  },

  colleague: {
    weight: 12,
    pick: (random, { stored }) => pickChange(random, [...CHANGES, "move", "door_code", "margin", "cost"], stored),
    async act(world, what, number) {
      const order = structuredClone(world.stored);
      if (!change(world, order, "colleague", what, number)) return undefined;
      if (what === "add") change(world, order, "colleague", "cost", order.lines.length);
      await world.site.store(order);
      return { check: "untouched" };
    },
  },

  leave: { weight: 5, when: hasForm, act: (world) => open(world, "/") },

  open: { weight: (world) => (hasForm(world) ? 1 : 10), act: (world) => open(world, ORDER) },

  back: {
    weight: (world) => (hasForm(world) ? 6 : 50),
    when: ({ view }) => !!view.previous,
    async act({ tab }) {
      await tab.back();
      return { check: "back" };
    },
  },

  reload: {
    weight: 3,
    async act({ tab }) {
      await tab.reload();
      return { check: "reload", reloads: true };
    },
  },

  "other-tab": {
    weight: 4,
    async act(world) {
      const isNew = await world.switchTab();
      return isNew ? open(world, ORDER) : { check: "untouched" };
    },
  },

  "session-ends": {
    weight: 2,
    when: ({ user }) => !!user,
    async act(world) {
      await world.context.clearCookies({ name: "user" });
      world.user = undefined;
      return { check: "untouched" };
    },
  },

  "sign-in": {
    weight: ({ user }) => (user === "ann" ? 2 : 20),
    pick: (random, { user }) => [user === "ann" ? "bob" : "ann", ...(random.below(2) ? [] : ["elsewhere"])],
    async act(world, user, elsewhere) {
      const { context, site, tab } = world;
      if (user === world.user) return undefined;
      world.user = user;
      if (elsewhere) {
        await context.addCookies([{ name: "user", value: user, url: site.url, httpOnly: true }]);
        return { check: "untouched" };
      }
      await tab.open(`${site.url}/sign-in`);
      await tab.settle();
      await tab.press(user);
      return { check: "signedIn" };
    },
  },

  // Bob writes to Ann's order from a program of his own.
  stranger: {
    weight: 1,
    async act({ site }) {
      const send = async (path, options) => {
        const headers = { cookie: "user=bob", ...options.headers };
        await (await fetch(site.url + path, { ...options, headers })).text();
      };
      await send(TOOL, {});
      for (const path of [TOOL, `${TOOL}/_check`]) {
        for (const title of ["Mine", "banned"]) {
          const json = { "content-type": "application/json" };
          await send(path, { method: "POST", body: new URLSearchParams({ title }) });
          await send(path, { method: "POST", body: JSON.stringify({ title }), headers: json });
        }
      }
      return { check: "untouched", user: "bob" };
    },
  },
};

/** The next event, at random. */
export function pickEvent(random, world) {
  const weightOf = ({ weight, when }) => (when?.(world) === false ? 0 : (weight.call?.(null, world) ?? weight));
  const kind = random.of(Object.entries(EVENTS).flatMap(([name, kind]) => Array(weightOf(kind)).fill(name)));
  return [kind, ...(EVENTS[kind].pick?.(random, world) ?? [])].join(" ");
}
