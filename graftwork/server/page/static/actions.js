// Changing things. An action is made by the server, in actions.py, and names what it acts on by id.

import { goTo, rowById, rows } from "./rows.js";
import { complain, everyView, find, inTurn, isLoading, load, placeNow, say, updateLive } from "./screen.js";
import { callTool } from "./server.js";

const CONFLICT = 409;
const undoable = [];
let unsaved = 0;

// The row leaves at once, so that the next key acts on the next row. Resolves to the error, if it was not saved.
export async function decide(action) {
  const hidden = hide(action.row);
  const saving = save(action.call);
  const decision = { action, hidden, saving };
  undoable.push(decision);
  if (!hidden.some((row) => row.isConnected)) load({ place: placeNow() });
  else if (!rows().length && find("[data-refill]")) load();
  const error = await saving;
  if (!error) return say(action.done, { undo: true });
  if (undoable.includes(decision)) undoable.splice(undoable.indexOf(decision), 1);
  if (error.status !== CONFLICT) bringBack(decision); // after a conflict, it no longer belongs in the list
  complain(error);
  return error;
}

export async function undo() {
  const decision = undoable.pop();
  if (!decision) return say("There is nothing to undo");
  const { action, hidden } = decision;
  const saving = save(action.undo, decision.saving);
  const isInPlace = hidden.some((row) => row.isConnected) && !isLoading();
  bringBack(decision);
  if (!isInPlace) load({ place: placeNow() }).then((isShown) => isShown && goTo(rowById(action.row)));
  const error = await saving;
  if (!error) return say(`Undone: ${action.name}`, { undo: undoable.length > 0 });
  decision.hidden = hide(action.row);
  if (error.status !== CONFLICT) undoable.push(decision);
  complain(error);
}

// For what cannot be undone. Resolves to whether it worked.
export async function run({ call, done }) {
  const view = find("main > *");
  try {
    await callTool(call);
  } catch (error) {
    complain(error);
    return false;
  }
  undoable.length = 0; // or `u` would now take back something else than the last thing done
  if (view.isConnected) await (find("#live") ? updateLive() : load());
  say(done);
  return true;
}

// Resolves to the error, if there is one. The call is not made if `earlier`, which it would take back, has failed.
async function save(call, earlier) {
  unsaved++;
  try {
    await inTurn(async () => (await earlier) ?? callTool(call));
  } catch (error) {
    return error;
  } finally {
    unsaved--;
  }
}

// Hides the row in every list, also in those that Back returns to.
function hide(id) {
  const listed = everyView().flatMap((view) => [...view.querySelectorAll("[data-list] [data-row]:not([hidden])")]);
  const leaving = listed.filter((row) => row.dataset.row === id);
  const position = rows().indexOf(rowById(id));
  const next = rows()[position + 1] ?? rows()[position - 1];
  for (const row of leaving) row.hidden = true;
  if (leaving.some((row) => row.isConnected)) goTo(next);
  return leaving;
}

function bringBack({ hidden }) {
  for (const row of hidden) row.hidden = false;
  const onScreen = hidden.find((row) => row.isConnected);
  if (onScreen) goTo(onScreen);
}

addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
