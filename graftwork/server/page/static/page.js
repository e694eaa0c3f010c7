// Buttons, forms and keys.

import { decide, run, undo } from "./actions.js";
import { rowInView, step } from "./rows.js";
import { complain, find, isLoading, keepLive, load, say, visit } from "./screen.js";
import { signIn } from "./server.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 12;
const reasons = new Map(); // by row: what was typed for a dismissal that could not be saved
let asking; // the action that the open dialog is about
let lastPress; // the last click of the pointer on a button

// Buttons

async function press(button) {
  const action = JSON.parse(button.dataset.action);
  if (isLoading()) return;
  if (action.dialog) return ask(action);
  if (action.undo) return decide(action);
  button.disabled = true;
  await run(action);
  button.disabled = false;
}

function ask(action, problem = "") {
  const dialog = find(`#${action.dialog}`);
  asking = action;
  find("bdi", dialog).textContent = action.name;
  find("#dismissal input").value = reasons.get(action.row) ?? "";
  find("#dismissal .fault").textContent = problem;
  dialog.showModal();
}

async function dismiss(action, reason) {
  action.call.arguments.reason = reason;
  reasons.set(action.row, reason);
  const error = await decide(action);
  if (!error) reasons.delete(action.row);
  else if (![401, 409].includes(error.status) && !find("dialog[open]")) ask(action, `Not saved. ${error.message}`);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    say("Copied");
  } catch {
    find("#copying textarea").value = text;
    find("#copying").showModal();
    find("#copying textarea").select();
  }
}

function signOut() {
  delete localStorage.token;
  location.reload(); // nothing that was shown may stay for Back
}

const BUTTONS = {
  "[data-action]": press,
  "[data-copy]": ({ dataset }) => copy(dataset.copy),
  "[data-close]": (button) => button.closest("dialog").close(),
  ".top a": (link) => link.hash === location.hash && load(),
  "#undo": undo,
  "#show-keys": () => find("#keys").showModal(),
  "#sign-out": signOut,
};

// The first click of a double click may put something else under the pointer.
function isSecondClick(event) {
  if (!lastPress || !event.detail) return false;
  const distance = Math.hypot(event.clientX - lastPress.clientX, event.clientY - lastPress.clientY);
  return distance < DOUBLE_CLICK_PIXELS && event.timeStamp - lastPress.timeStamp < DOUBLE_CLICK_MS;
}

addEventListener("click", (event) => {
  if (isSecondClick(event)) return event.preventDefault();
  if (event.detail && event.target.closest("button")) lastPress = event;
  for (const [selector, handle] of Object.entries(BUTTONS)) {
    const control = event.target.closest(selector);
    if (control) handle(control);
  }
});

// Forms

async function addSource(fields, form) {
  const target = fields.target.trim();
  const { every } = fields;
  const action = every
    ? { call: { tool: "watch", arguments: { action: "add", target, every } }, done: "Added to the watches" }
    : { call: { tool: "enqueue", arguments: { targets: [target] } }, done: "Queued" };
  if (await run(action)) form.reset();
}

async function post(fields, form) {
  if (isLoading()) return;
  say(form.dataset.post);
  if (await load({ fields })) say("");
}

const FORMS = {
  "[data-view]": (fields, form) => {
    const given = Object.entries(fields).filter(([, value]) => value);
    location.hash = `/${form.dataset.view}?${new URLSearchParams(given)}`;
  },
  "[data-post]": post,
  "[data-source]": addSource,
  "#dismissal *": ({ reason }) => dismiss(asking, reason),
  "#removal *": () => run(asking),
  "[data-sign-in]": ({ token }) => {
    localStorage.token = token.replace(/[^\x21-\x7e]/g, "");
    say("");
    load();
  },
};

addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  form.closest("dialog")?.close();
  const [, handle] = Object.entries(FORMS).find(([selector]) => form.matches(selector));
  handle(Object.fromEntries(new FormData(form)), form);
});

// Keys: each presses the control that names it, in the current row or else outside the rows.

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || find("dialog[open]")) return;
  if (target.matches("input, select, textarea") && target.checkVisibility()) {
    if (key === "Escape") find("main").focus({ preventScroll: true });
    return;
  }
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const row = rowInView();
  const named = [...document.querySelectorAll(`[aria-keyshortcuts~="${CSS.escape(key)}"]`)];
  const control = named.find((one) => [null, row].includes(one.closest("[data-row]")));
  if (!control || event.repeat) return;
  event.preventDefault();
  if (key === "/" && find("#query")) find("#query").select();
  else control.click();
});

// Starting

async function open() {
  const code = location.hash.match(/^#code=(.+)/)?.[1];
  if (!location.hash || code) history.replaceState(null, "", "#/ideas");
  if (code) await signIn(code).catch((error) => localStorage.token || complain(error));
  await visit();
}

addEventListener("hashchange", open);
await open();
keepLive();
