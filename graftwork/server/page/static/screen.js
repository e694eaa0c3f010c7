// What is on screen: loading a view, coming back to one, and keeping it up to date.

import { choose, currentRow, keepOrder, rowById, rows } from "./rows.js";
import { fetchView } from "./server.js";

const LIVE_MS = 2000;
const LIVE_TIMEOUT_MS = 20000;
const TOAST_MS = 10000;
const MOST_VISITS = 20;

export const find = (selector, within = document) => within.querySelector(selector);
const main = find("main");
const visits = new Map(); // by entry of the browser's history: its view, and the user's place in it
let shown = {};
let loads = 0;
let writes = Promise.resolve();
let toastTimer;

export const isLoading = () => main.ariaBusy === "true";
export const everyView = () => [...visits.values()].map((visit) => visit.view);
const withoutLimit = (address) => address?.replace(/[?&]limit=\d+/, "");

export function say(message, { undo = false, fault = false } = {}) {
  find("#toast span").textContent = message;
  find("#toast").classList.toggle("fault", fault);
  find("#undo").hidden = !undo;
  clearTimeout(toastTimer);
  if (message) toastTimer = setTimeout(() => say(""), TOAST_MS);
}

export const complain = (error) => say(error.message, { fault: true });

// Decisions are sent one at a time, in the order in which they were made. A view is fetched only after them.
export function inTurn(write) {
  const result = writes.then(write);
  writes = result.catch(() => {});
  return result;
}

export function placeNow() {
  return { row: currentRow()?.dataset.row, scroll: scrollY, order: rows().map((row) => row.dataset.row) };
}

// Shows the view of the address. Back and Forward bring a list back as it was left.
export function visit() {
  shown.place = placeNow();
  history.replaceState(history.state ?? Math.random(), "");
  const earlier = visits.get(history.state);
  const isLonger = location.hash !== shown.address && withoutLimit(location.hash) === withoutLimit(shown.address);
  if (earlier && find("[data-list]", earlier.view)) {
    loads++;
    return display(earlier.view, earlier.place);
  }
  return load({ place: isLonger ? shown.place : earlier?.place });
}

// Fetches the view anew, and resolves to whether it is now on screen. A failure to renew a view leaves it there.
export async function load({ place, fields } = {}) {
  const mine = ++loads;
  main.ariaBusy = true;
  await writes;
  const answer = await fetchView(fields).catch((error) => error);
  if (mine !== loads) return false;
  if (!(answer instanceof Error)) {
    display(answer, place);
    return true;
  }
  if (answer.status === 401 || shown.entry !== history.state) display(failure(answer));
  else complain(answer);
  main.ariaBusy = false;
  return false;
}

function display(view, place) {
  main.replaceChildren(view);
  main.ariaBusy = false;
  shown = { view, entry: history.state, address: location.hash };
  visits.set(shown.entry, shown);
  if (visits.size > MOST_VISITS) visits.delete(visits.keys().next().value);
  document.title = `${find("h1", view).textContent} · Graftwork`;
  for (const link of document.querySelectorAll(".top a")) {
    link.ariaCurrent = (location.hash || "#/ideas").startsWith(link.hash) ? "page" : null;
  }
  keepOrder(place?.order ?? []);
  scrollTo(0, place?.scroll ?? 0);
  if (!place) find("mark", view)?.scrollIntoView({ block: "center" });
  const row = place ? rowAt(place) : rows()[0];
  (find("[autofocus]", view) ?? row ?? main).focus({ preventScroll: true });
  choose(row);
}

// If the row has left the list, the one that followed it.
function rowAt({ row, order }) {
  const onward = order.includes(row) ? order.slice(order.indexOf(row)) : [];
  return onward.map(rowById).find(Boolean);
}

function failure(error) {
  const view = document.createElement("div");
  view.append(find(error.status === 401 ? "#sign-in" : "#failure").content.cloneNode(true));
  if (error.status !== 401) find("[role=alert]", view).textContent = error.message;
  else if (localStorage.token) complain(error);
  return view;
}

// Jobs and watches change by themselves. Only that part is replaced, so a form beside it keeps what has been typed.
export async function updateLive() {
  const live = find("#live");
  const answer = await fetchView(undefined, AbortSignal.timeout(LIVE_TIMEOUT_MS)).catch((error) => error);
  if (!live?.isConnected || isLoading()) return;
  if (answer.status === 401) return load();
  live.hidden = answer instanceof Error; // what it said may no longer be true
  find("#lost").textContent = live.hidden ? `Jobs and watches cannot be shown now. ${answer.message}` : "";
  if (live.hidden) return;
  const fresh = find("#live", answer);
  if (!fresh) return display(answer);
  if (gist(fresh) === gist(live)) return;
  const id = currentRow()?.dataset.row;
  const hadFocus = live.contains(document.activeElement);
  live.replaceWith(fresh);
  if (hadFocus) rowById(id)?.focus({ preventScroll: true });
  choose(rowById(id));
}

const gist = (part) => [part.textContent, ...[...part.querySelectorAll("[data-row]")].map((row) => row.dataset.row)].join();

export async function keepLive() {
  if (find("#live") && !document.hidden && getSelection().type !== "Range") await updateLive();
  setTimeout(keepLive, LIVE_MS);
}

history.scrollRestoration = "manual";
