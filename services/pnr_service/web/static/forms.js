// Sends every form that posts without leaving the page, so that nothing typed on it is lost.
import { banner, byId, fetchPage, focusLike, isUnsaved, parse } from "./swapping.js";

export function sendFormsInPlace() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.getAttribute("method") !== "post") return;
    event.preventDefault();
    if (!form.ariaBusy) send(form, event.submitter);
  });
  // The second click of a double click may find a new form in the place of the one it was for.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
  });
  addEventListener("pageshow", () => {
    for (const form of document.forms) form.ariaBusy = null;
  });
}

// A question's form answers for the form that raised it.
const askedFor = new WeakMap();

async function send(form, button) {
  const origin = askedFor.get(form) ?? form;
  const fields = new FormData(form, button);
  let isLeaving = false;
  form.ariaBusy = origin.ariaBusy = "true";
  byId("not-sent")?.remove();
  try {
    const reply = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", {
      method: "POST",
      headers: { Accept: "text/html", "Sent-By-Script": "1" },
      body: form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields),
    });
    form.closest("dialog")?.remove();
    const next = reply.headers.get("Location");
    if (next) isLeaving = await goTo(new URL(next, location.href), origin);
    else answer(parse(await reply.text()), reply.status, origin);
  } catch {
    tell(form.isConnected ? form : origin, "The server did not answer, so this may not have been done. What you typed is still here.");
  }
  if (!isLeaving) form.ariaBusy = origin.ariaBusy = null;
}

// Returns whether the browser is leaving this page.
async function goTo(url, origin) {
  if (url.pathname + url.search !== location.pathname + location.search) {
    location.assign(url);
    return true;
  }
  show(await fetchPage(url), origin);
  if (url.hash) {
    const focused = document.activeElement;
    location.replace(url);
    focused.focus({ preventScroll: true });
  }
  return false;
}

function answer(page, status, origin) {
  const question = page.querySelector("form[data-question]");
  const cause = page.querySelector("[data-cause]");
  if (question) ask(question, origin);
  else if (cause) tell(origin, `Not done. ${cause.textContent}`);
  else if (!page.getElementById("main")) tell(origin, `The server answered with status ${status}, so this may not have been done.`);
  else show(page, origin);
}

function ask(question, origin) {
  const dialog = document.createElement("dialog");
  dialog.ariaLabel = question.querySelector("h1").textContent;
  dialog.append(question);
  askedFor.set(question, origin);
  dialog.onclose = () => dialog.remove();
  question.querySelector("[data-cancel]")?.addEventListener("click", (event) => {
    event.preventDefault();
    dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
}

function tell(form, text) {
  const note = Object.assign(banner("bad", text), { id: "not-sent", role: "alert" });
  // Outside any part that refreshes, which would take the note with it.
  const region = form.closest("[data-live]");
  if (region) region.before(note);
  else if (form.closest("main, dialog")) form.prepend(note);
  else byId("main").prepend(note);
  note.scrollIntoView({ block: "center" });
}

// The other forms stay as they are, with the hidden fields that say what they were opened on.
function show(page, origin) {
  const [main, fresh] = [byId("main"), page.getElementById("main")];
  const focused = document.activeElement;
  const name = (form) => form.getAttribute("id") ?? form.getAttribute("action");
  const alike = (form, root) => [...root.querySelectorAll("form")].filter((one) => name(one) === name(form));
  const unsaved = [...main.querySelectorAll("form")].filter((form) => form !== origin && isUnsaved(form));
  const pairs = unsaved.map((form) => [form, alike(form, fresh)[alike(form, main).indexOf(form)]]);
  const refusal = fresh.querySelector("[aria-invalid]") ?? fresh.querySelector("form [role=alert]");
  const [left, top] = [scrollX, scrollY];
  for (const [form, twin] of pairs) twin?.replaceWith(form);
  // No page can fill in a file, so a refused form would come back without it.
  for (const file of refusal ? origin.querySelectorAll("[type=file][id]") : []) page.getElementById(file.id)?.replaceWith(file);
  // What is shown only once outlasts later replies, which lack it.
  for (const kept of main.querySelectorAll("[data-kept]")) {
    const place = page.getElementById(kept.id);
    if (place && !place.children.length) place.replaceWith(kept);
  }
  main.replaceChildren(...fresh.childNodes);
  document.title = page.title;
  scrollTo(left, top);
  focusLike(focused, main);
  const news = refusal ?? main.querySelector("[data-fresh]");
  news?.removeAttribute("data-fresh");
  news?.focus({ preventScroll: true });
  news?.scrollIntoView({ block: "center" });
  dispatchEvent(new Event("pagereplaced"));
}
