// Keeps the `data-live` parts of a page fresh, and says whether they are.
import { banner, byId, fetchPage, fill, isUnsaved, Refusal, swap } from "./swapping.js";
import { growTimeline, noteAbsence, showMissed } from "./timeline.js";

const PULSE_MILLISECONDS = 1000;
const PULSE_PATIENCE_MILLISECONDS = 4000;
const REFRESH_MILLISECONDS = 5000;
const SLOW_MILLISECONDS = 8000;

const { pulse: pulseUrl, life } = document.body.dataset;
const isWaitingForServer = document.querySelector("[data-retry]") !== null;

let pulse; // The last answer. Null if none came, and undefined until one is asked for.
let failure = null; // Why the last refresh failed.
let dueSince = Infinity; // Since when the page has needed a refresh.
let refreshedAt = performance.now();
let awaitedSince = Infinity; // Since when the refresh that is under way has been due.
let isRefreshing = false;

export function keepLive() {
  const isLive = pulseUrl && (isWaitingForServer || document.querySelector("[data-live]"));
  // A browser may keep a page for Back, whatever its headers say.
  addEventListener("pageshow", async (event) => {
    if (!event.persisted) return;
    if (isLive) resume();
    if ((await fetch("/pulse")).status === 401) location.reload();
  });
  if (!isLive) return;
  document.addEventListener("visibilitychange", resume);
  addEventListener("pagereplaced", () => {
    refreshSoon();
    fillPanels();
  });
  // Back may also bring a page from the cache.
  if (document.hidden || performance.getEntriesByType("navigation")[0]?.type === "back_forward") resume();
  else fillPanels();
  beat();
}

function resume() {
  pulse = undefined;
  dueSince = performance.now();
  noteAbsence();
  showState();
  if (!document.hidden) refresh();
}

function refreshSoon() {
  dueSince = Math.min(dueSince, performance.now());
}

async function beat() {
  if (!document.hidden) {
    const before = pulse;
    pulse = await takePulse();
    const hasChanged = before !== undefined && JSON.stringify(pulse) !== JSON.stringify(before);
    if (hasChanged || performance.now() - refreshedAt > REFRESH_MILLISECONDS) refreshSoon();
    if (!pulse) noteAbsence();
    else if (dueSince < Infinity) refresh();
    showState();
  }
  setTimeout(beat, PULSE_MILLISECONDS);
}

async function takePulse() {
  try {
    const reply = await fetch(pulseUrl, { cache: "no-store", signal: AbortSignal.timeout(PULSE_PATIENCE_MILLISECONDS) });
    // The refresh that follows deals with a login that has ended.
    return reply.ok ? await reply.json() : reply.status === 401 ? {} : null;
  } catch {
    return null;
  }
}

async function refresh() {
  if (isRefreshing) return;
  [isRefreshing, awaitedSince, dueSince] = [true, dueSince, Infinity];
  const content = byId("main").firstElementChild;
  try {
    const page = await fetchPage(location.href);
    if (isWaitingForServer || page.body.dataset.life !== life) throw new Refusal(410, "This topic was deleted and begun again.");
    failure = null;
    // Unless a form has brought a newer page meanwhile.
    if (content.isConnected) update(page);
  } catch (error) {
    failure = error.status === 401 ? "Your login has ended." : error.status ? error.message : "The page does not load.";
    noteAbsence();
    // The server's own page explains these, unless going there would lose what was typed.
    const isTyping = [...document.querySelectorAll("form[method=post]")].some((form) => form.ariaBusy || isUnsaved(form));
    const isOver = isWaitingForServer ? error.status < 500 : [401, 404, 410].includes(error.status);
    if (isOver && !isTyping && !document.querySelector("dialog")) location.reload();
  }
  [isRefreshing, awaitedSince, refreshedAt] = [false, Infinity, performance.now()];
  showState();
}

function update(page) {
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) swap(region, fresh);
  }
  growTimeline(page);
  fillPanels();
}

function fillPanels() {
  showMissed();
  const [link, preview] = [byId("preview-link"), byId("preview")];
  if (link) fill(preview, link.href, link.dataset.version);
  else if (preview && swap(preview, document.createElement("div"))) delete preview.dataset.version;
}

function state() {
  if (document.hidden || pulse === undefined) return ["Connecting", null];
  if (pulse === null) return ["Offline", "The server does not answer. What you see may be out of date."];
  if (pulse.trouble) return ["Not updating", `No update can come just now: ${pulse.trouble}.`];
  if (failure) return ["Not updating", `${failure} What you see may be out of date.`];
  if (performance.now() - awaitedSince > SLOW_MILLISECONDS) return ["Not updating", "The page is slow to load."];
  return ["Live", null];
}

function showState() {
  const [label, cause] = state();
  const [connection, notice] = [byId("connection"), byId("notice")];
  if (connection.textContent !== label) connection.textContent = label;
  connection.className = `connection ${label === "Live" ? "live" : cause ? "lost" : ""}`;
  if (isWaitingForServer || label === "Connecting" || notice.textContent.trim() === (cause ?? "")) return;
  notice.replaceChildren(...(cause ? [banner("bad", cause)] : []));
}
