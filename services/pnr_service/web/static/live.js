// Keeps a page fresh. The server renders everything; this only fetches it again and swaps parts.
"use strict";

const REFRESH_MILLISECONDS = 5000;
const LEAST_PAUSE_MILLISECONDS = 500;
const eventsUrl = new URL(document.currentScript.dataset.events, location.href);
const byId = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

async function fetchPage(url) {
  const reply = await fetch(url, { headers: { Accept: "text/html" } });
  // The login has ended or the topic is gone, which the server's own page explains.
  if (url === location.href && [401, 404].includes(reply.status)) location.reload();
  if (!reply.ok) throw new Error(`status ${reply.status}`);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

async function fillFrom(url, target) {
  swap(target, (await fetchPage(url)).querySelector("[data-fragment]"));
}

// Keyboard focus stays on the same link or button, and text that is selected is left alone.
function swap(region, fresh) {
  const selection = getSelection();
  if (region.innerHTML === fresh.innerHTML) return;
  if (!selection.isCollapsed && region.contains(selection.anchorNode)) return;
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  region.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const alike = [...region.querySelectorAll("a, button")].filter((one) => one.href === focused.href);
  // A link's text may hold a count that has just changed.
  const same = alike.find((one) => one.textContent === focused.textContent) ?? alike[0];
  same?.focus({ preventScroll: true });
}

function growTimeline(timeline, fresh) {
  const entries = [...fresh.querySelectorAll(".entry")];
  const added = entries.filter((entry) => !byId(entry.id));
  if (!added.length) return;
  // With no entry in common there may be a gap, so start again from the latest page.
  if (added.length === entries.length) {
    timeline.replaceChildren();
    const pager = fresh.ownerDocument.querySelector(".pager");
    document.querySelector(".pager")?.remove();
    if (pager) timeline.after(pager);
  }
  for (const entry of added) entry.classList.add("arrived");
  timeline.prepend(...added);
  timeline.dataset.batch = fresh.dataset.batch;
  rememberVisit();
}

let previewed;
async function refreshPreview() {
  const link = byId("preview-link");
  if (!link) byId("preview")?.replaceChildren();
  else if (link.dataset.version !== previewed) await fillFrom(link.href, byId("preview"));
  previewed = link?.dataset.version;
}

let isRefreshing = false;
let isStale = false;
async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale && !document.hidden) {
    isStale = false;
    try {
      const page = await fetchPage(location.href);
      for (const region of document.querySelectorAll("[data-live]")) {
        swap(region, page.getElementById(region.id));
      }
      const timeline = document.querySelector("[data-grows]");
      if (timeline) growTimeline(timeline, page.getElementById(timeline.id));
      showConnection(true);
      await refreshPreview();
    } catch {
      showConnection(false);
    }
    await pause(LEAST_PAUSE_MILLISECONDS);
  }
  isRefreshing = false;
}

function showConnection(isLive) {
  const label = isLive ? "Live" : "Offline";
  if (byId("connection").textContent !== label) byId("connection").textContent = label;
  byId("connection").classList.toggle("lost", !isLive);
}

// Browsers allow six connections to a server, so a hidden tab gives its stream up.
let stream;
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(eventsUrl);
  stream.onopen = () => showConnection(true);
  stream.onerror = () => showConnection(false);
  stream.onmessage = (event) => {
    eventsUrl.searchParams.set("after", event.lastEventId);
    refresh();
  };
}

const missed = byId("missed");
const visitKey = `pnr:last-batch:${missed?.dataset.topic}`;

function rememberVisit() {
  if (missed && !document.hidden) localStorage.setItem(visitKey, byId("timeline").dataset.batch);
}

// One missed update is simply the top of the timeline.
async function showMissed() {
  const lastRead = localStorage.getItem(visitKey);
  rememberVisit();
  if (!missed || lastRead === null || byId("timeline").dataset.batch - lastRead < 2) return;
  const url = new URL(missed.dataset.source, location.href);
  url.searchParams.set("after_batch", lastRead);
  await fillFrom(url, missed.querySelector("[data-fragment]"));
  missed.hidden = false;
}

document.addEventListener("visibilitychange", () => {
  listen();
  rememberVisit();
  refresh();
});
setInterval(() => {
  // A browser does not retry a stream that was refused.
  if (stream?.readyState === EventSource.CLOSED) listen();
  refresh();
}, REFRESH_MILLISECONDS);
listen();
refreshPreview();
showMissed();
