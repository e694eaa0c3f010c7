// Which row the keys act on. A row is known by its id, in `data-row`, and never by its position.

const MARGIN = 0.2; // how much better another row must be in view, before a scroll makes it the current one
let chosenAtScroll = 0;

export const rows = () => [...document.querySelectorAll("[data-row]:not([hidden])")];
export const currentRow = () => rows().find((row) => row.matches(".current"));
export const rowById = (id) => rows().find((row) => row.dataset.row === id);

// 1 for a row that is all on screen, or that fills the screen.
function shareInView(row) {
  const { top, bottom, height } = row.getBoundingClientRect();
  const visible = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return visible > 0 ? Math.round((100 * visible) / Math.min(height, innerHeight)) / 100 : 0;
}

function bestInView() {
  const shares = rows().map(shareInView);
  const most = Math.max(...shares);
  return most > 0 ? rows()[shares.indexOf(most)] : undefined;
}

export function choose(row) {
  for (const other of document.querySelectorAll("[data-row]")) other.classList.toggle("current", other === row);
  chosenAtScroll = scrollY;
}

export function goTo(row) {
  if (row && shareInView(row) < 1) row.scrollIntoView({ block: row.matches(".idea") ? "start" : "nearest" });
  row?.focus({ preventScroll: true });
  choose(row);
}

export function step(by) {
  const from = rowInView();
  goTo(from ? (rows()[rows().indexOf(from) + by] ?? from) : (bestInView() ?? rows()[0]));
}

// The current row, unless it cannot be seen. It follows the user's scrolling, and nothing else that moves the rows.
export function rowInView() {
  if (scrollY !== chosenAtScroll) {
    const current = currentRow();
    const best = bestInView();
    const stays = current && (!best || shareInView(current) + MARGIN >= shareInView(best));
    choose(stays ? current : best);
  }
  const row = currentRow();
  return row && shareInView(row) ? row : undefined;
}

// Each decision changes the ranking, but a list that is being worked through keeps its order. New rows come last.
export function keepOrder(ids) {
  for (const id of ids.toReversed()) {
    const row = rowById(id);
    row?.closest("[data-list]")?.prepend(row);
  }
}

function chooseAround({ target }) {
  const row = target.closest("[data-row]");
  if (row) choose(row);
}

addEventListener("scroll", rowInView);
addEventListener("focusin", chooseAround);
addEventListener("click", chooseAround, { capture: true });
