// The token is kept in this origin's storage and sent as a header. With no cookie, no other site can act as the user.

const LIVE_MS = 2000;
const TOAST_MS = 10000;
const find = (selector, within = document) => within.querySelector(selector);
const main = find("main");
const rows = () => [...main.querySelectorAll("[data-row]")];
const focusedRow = () => document.activeElement.closest("[data-row]");
const onScreen = (row) => row.getBoundingClientRect().bottom > 0 && row.getBoundingClientRect().top < innerHeight;
const undoable = [];
let shown = ""; // the address on screen, but for how many rows it asks for
let requests = 0;
let acting = false;
let toastTimer;

// Talking to the server

async function request(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${localStorage.token ?? ""}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Is graftwork serve running?");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error.message), { status: response.status });
}

const fetchView = async () => (await request(`page/${location.hash.slice(2) || "ideas"}`)).text();

async function act(tool, args, done) {
  if (acting) return;
  const row = ["review", "restore"].includes(tool) && find(".card.current", main);
  acting = true;
  main.ariaBusy = true;
  try {
    const result = await (await request(`v1/agent/tools/${tool}`, args)).json();
    if (result.errors?.length) throw new Error(`${result.errors[0].item}: ${result.errors[0].reason}`);
    const decided = tool === "review" && args.decision !== "undo";
    if (decided) undoable.push(result.item);
    else if (tool === "review" && undoable.includes(result.item)) undoable.splice(undoable.lastIndexOf(result.item), 1);
    if (row && args.decision !== "undo" && rows().length > 1) takeOut(row);
    else await show();
    say(tool === "review" ? `${done}: ${result.name}` : done, { undo: decided });
  } catch (error) {
    say(error.message, { fault: true });
  } finally {
    acting = false;
    main.ariaBusy = false;
  }
}

// Showing

async function show() {
  const mine = ++requests;
  const address = location.hash.replace(/[?&]limit=\d+/, "") || "#/ideas";
  main.ariaBusy = true;
  const answer = await fetchView().catch((error) => error);
  if (mine !== requests) return;
  const place = address === shown ? Math.max(0, rows().findIndex((row) => row.matches(".current"))) : null;
  if (answer instanceof Error) showFailure(answer);
  else main.innerHTML = answer;
  main.ariaBusy = false;
  shown = address;
  document.title = `${find("h1", main).textContent} · Graftwork`;
  for (const link of document.querySelectorAll(".top a")) link.ariaCurrent = address.startsWith(link.hash) ? "page" : null;
  if (place === null) scrollTo(0, 0);
  (find("[autofocus]", main) ?? rows().at(Math.min(place ?? 0, rows().length - 1)) ?? main).focus({ preventScroll: true });
}

// Each decision changes the ranking, but a list that is being worked through should keep its order.
function takeOut(row) {
  const place = rows().indexOf(row);
  row.remove();
  rows()[Math.min(place, rows().length - 1)].focus();
}

function showFailure(error) {
  main.replaceChildren(find(error.status === 401 ? "#sign-in" : "#failure").content.cloneNode(true));
  if (error.status !== 401) find("[role=alert]", main).textContent = error.message;
  else if (localStorage.token) say(error.message, { fault: true });
}

function say(message, { undo = false, fault = false } = {}) {
  find("#toast span").textContent = message;
  find("#toast").classList.toggle("fault", fault);
  find("#undo").hidden = !undo;
  clearTimeout(toastTimer);
  if (message) toastTimer = setTimeout(() => say(""), TOAST_MS);
}

// Jobs and watches change by themselves. The form beside them keeps what has been typed.
async function keepLive() {
  const live = find("#live");
  if (live && !document.hidden && !acting && getSelection().type !== "Range") {
    const template = document.createElement("template");
    template.innerHTML = await fetchView().catch(() => "");
    const fresh = find("#live", template.content);
    if (fresh && live.isConnected && fresh.textContent !== live.textContent) {
      const place = rows().indexOf(focusedRow());
      live.replaceWith(fresh);
      rows()[place]?.focus({ preventScroll: true });
    }
  }
  setTimeout(keepLive, LIVE_MS);
}

// Buttons and forms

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

function askWhy(button) {
  find("#dismissal form").reset();
  find("#dismissal [name=id]").value = button.dataset.dismiss;
  find("#dismissal bdi").textContent = button.closest("[data-row]").ariaLabel;
  find("#dismissal").showModal();
}

function undo() {
  if (undoable.length) act("review", { id: undoable.at(-1), decision: "undo" }, "Taken back");
}

function signOut() {
  delete localStorage.token;
  show();
}

const BUTTONS = {
  "[data-tool]": ({ dataset }) => act(dataset.tool, JSON.parse(dataset.arguments), dataset.done),
  "[data-dismiss]": askWhy,
  "[data-copy]": ({ dataset }) => copy(dataset.copy),
  "[data-close]": (button) => button.closest("dialog").close(),
  "#undo": undo,
  "#show-keys": () => find("#keys").showModal(),
  "#sign-out": signOut,
};

const FORMS = {
  "[data-view]": (fields, form) => {
    location.hash = `/${form.dataset.view}?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
  },
  "[data-source]": ({ target, every }) =>
    every
      ? act("watch", { action: "add", target: target.trim(), every }, `Watching ${target}`)
      : act("enqueue", { targets: [target.trim()] }, `Queued ${target}`),
  "[data-dismissal]": (fields, form) => {
    form.closest("dialog").close();
    act("review", { ...fields, decision: "dismiss" }, "Dismissed");
  },
  "[data-sign-in]": ({ token }) => {
    localStorage.token = token.replace(/[^\x21-\x7e]/g, "");
    say("");
    show();
  },
};

addEventListener("click", ({ target }) => {
  makeCurrent(target);
  for (const [selector, handle] of Object.entries(BUTTONS)) if (target.closest(selector)) handle(target.closest(selector));
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const [, handle] = Object.entries(FORMS).find(([selector]) => event.target.matches(selector));
  handle(Object.fromEntries(new FormData(event.target)), event.target);
});

// Keys: each presses the control that names it, in the current row or else outside the rows.

function makeCurrent(element) {
  const row = element.closest("[data-row]");
  if (row) for (const other of rows()) other.classList.toggle("current", other === row);
}

addEventListener("focusin", ({ target }) => makeCurrent(target));

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || find("dialog[open]")) return;
  if (target.matches("input, select, textarea")) {
    if (key === "Escape") main.focus({ preventScroll: true });
    return;
  }
  const current = find(".current", main);
  if (current && !onScreen(current) && /^[adjkmrt]$/.test(key)) {
    rows().find(onScreen)?.focus({ preventScroll: true }); // the user has scrolled away, so nothing unseen is decided
    return;
  }
  if (key === "j" || key === "k") {
    const next = rows()[rows().indexOf(current) + (key === "j" ? 1 : -1)];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: next.matches(".idea") ? "start" : "nearest" });
    return;
  }
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (control) => control.ariaKeyShortcuts.split(" ").includes(key) && [null, current].includes(control.closest("[data-row]")),
  );
  if (!control || event.repeat) return;
  event.preventDefault();
  if (key === "/" && find("#query")) find("#query").select();
  else control.click();
});

// Starting

async function open() {
  const code = location.hash.match(/^#code=(.+)/)?.[1];
  if (code) {
    history.replaceState(null, "", "#/ideas");
    try {
      localStorage.token = (await (await request("sign-in", { code })).json()).token;
    } catch (error) {
      if (!localStorage.token) say(error.message, { fault: true });
    }
  }
  await show();
}

addEventListener("hashchange", open);
await open();
keepLive();
