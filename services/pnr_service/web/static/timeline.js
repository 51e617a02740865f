// A topic's timeline as it grows, and the summary of what came while the reader was away.
import { byId, fill } from "./swapping.js";

// One missed update is simply the top of the timeline.
const FEWEST_MISSED = 2;

const entriesOf = (timeline) => [...timeline.querySelectorAll(".entry")];

export function growTimeline(page) {
  const timeline = document.querySelector("[data-grows]");
  if (!timeline) return;
  const fresh = page.getElementById(timeline.id);
  const ids = (root) => new Set(entriesOf(root).map((entry) => entry.dataset.id));
  const [shown, current] = [ids(timeline), ids(fresh)];
  const added = entriesOf(fresh).filter((entry) => !shown.has(entry.dataset.id));
  const oldest = Number(entriesOf(fresh).at(-1)?.dataset.batch);
  // With no entry in common there may be a gap, so start again from the latest page.
  const goesOn = added.length < current.size;
  const isEarlier = ({ batch }) => goesOn && Number(batch) < oldest && Number(batch) >= Number(fresh.dataset.first);
  for (const entry of entriesOf(timeline)) {
    if (!current.has(entry.dataset.id) && !isEarlier(entry.dataset)) entry.remove();
  }
  for (const entry of added) entry.classList.add("arrived");
  if (goesOn) timeline.prepend(...added);
  else if (added.length || shown.size) timeline.replaceChildren(...fresh.childNodes);
  Object.assign(timeline.dataset, fresh.dataset);
}

// Where site storage is blocked, this lasts as long as the page.
const inMemory = new Map();

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? inMemory.get(key) ?? null;
  } catch {
    return inMemory.get(key) ?? null;
  }
}

function remember(key, batch) {
  try {
    if (batch === null) localStorage.removeItem(key);
    else localStorage.setItem(key, batch);
  } catch {
    inMemory.set(key, batch);
  }
}

let wasAway = true;

export function noteAbsence() {
  wasAway = true;
}

// Call it only when the timeline is fresh.
export function showMissed() {
  const panel = byId("missed");
  if (!panel || document.hidden) return;
  const [seenKey, missedKey] = ["last-batch", "missed-after"].map((name) => `pnr:${name}:${panel.dataset.topic}`);
  const [latest, seen] = [Number(byId("timeline").dataset.batch), recall(seenKey)];
  // Numbers that have gone back belong to another store.
  if (recall(missedKey) >= latest) remember(missedKey, null);
  if (wasAway && seen !== null && latest - seen >= FEWEST_MISSED) remember(missedKey, recall(missedKey) ?? seen);
  remember(seenKey, latest);
  wasAway = false;

  const after = recall(missedKey);
  panel.hidden = after === null;
  if (after === null) return;
  panel.querySelector("button").onclick = () => {
    remember(missedKey, null);
    panel.hidden = true;
    byId("timeline").focus({ preventScroll: true });
  };
  const url = new URL(panel.dataset.source, location.href);
  url.searchParams.set("after_batch", after);
  fill(panel.querySelector("[data-fragment]"), url, `${after}-${latest}`);
}
