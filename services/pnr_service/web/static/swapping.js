// Fetching a page, and putting its parts in place of ours without disturbing the reader.

const PAGE_MILLISECONDS = 20_000;

export const byId = (id) => document.getElementById(id);
export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export class Refusal extends Error {
  constructor(status, cause) {
    super(cause ?? `The server answered with status ${status}.`);
    this.status = status;
  }
}

export async function fetchPage(url, milliseconds = PAGE_MILLISECONDS) {
  const signal = AbortSignal.timeout(milliseconds);
  const reply = await fetch(url, { headers: { Accept: "text/html" }, cache: "no-store", signal });
  const page = parse(await reply.text());
  if (!reply.ok) throw new Refusal(reply.status, page.querySelector("[data-cause]")?.textContent);
  return page;
}

export function banner(kind, text) {
  return Object.assign(document.createElement("p"), { className: `banner ${kind}`, textContent: text });
}

// Whether a form holds something that the server does not have. A refused one does.
export function isUnsaved(form) {
  const isEdited = (field) => {
    if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((one) => one.defaultSelected));
    if (["checkbox", "radio"].includes(field.type)) return field.checked !== field.defaultChecked;
    return "defaultValue" in field && field.value !== field.defaultValue;
  };
  return [...form.elements].some(isEdited) || form.querySelector("[aria-invalid]") !== null;
}

const lastShown = new WeakMap();

// Returns false if the region is in use and must wait. Focus and open lists stay as they are.
export function swap(region, fresh) {
  const html = fresh.innerHTML;
  const isCurrent = html === (lastShown.get(region) ?? region.innerHTML);
  const selection = getSelection();
  const isSelected = !isCurrent && !selection.isCollapsed && selection.containsNode(region, true);
  region.classList.toggle("paused", isSelected);
  if (isSelected) return false;
  if (!isCurrent && [...region.querySelectorAll("form")].some((form) => form.ariaBusy || isUnsaved(form))) return false;
  lastShown.set(region, html);
  if (isCurrent) return true;
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const opened = [...region.querySelectorAll("details[open]")].map((one) => one.textContent);
  region.replaceChildren(...fresh.childNodes);
  for (const one of region.querySelectorAll("details")) one.open ||= opened.includes(one.textContent);
  if (focused) focusLike(focused, region);
  return true;
}

export function focusLike(old, region) {
  const purpose = (one) => [one.getAttribute("href"), one.name, one.form?.getAttribute("action"), one.matches("button") && one.value].join();
  const alike = [...region.querySelectorAll(old.localName)].filter((one) => purpose(one) === purpose(old));
  // A link's text may hold a count that has just changed.
  (alike.find((one) => one.textContent === old.textContent) ?? alike[0])?.focus({ preventScroll: true });
}

// Fills a region with the `data-fragment` of another page, once for each version.
export async function fill(region, url, version) {
  if (region.dataset.version === version || region.ariaBusy) return;
  region.ariaBusy = "true";
  try {
    const page = await fetchPage(url, 3 * PAGE_MILLISECONDS);
    if (swap(region, page.querySelector("[data-fragment]"))) region.dataset.version = version;
  } catch (error) {
    const note = document.createElement("div");
    note.append(banner("warn", `This could not be loaded, and is tried again. ${error.status ? error.message : ""}`));
    delete region.dataset.version;
    swap(region, note);
  } finally {
    region.ariaBusy = null;
  }
}
