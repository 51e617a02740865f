// Copying an edition, and editing a draft without losing one's place. The forms work without this.
"use strict";

const zone = document.querySelector("[data-new] #timezone");
if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

function showCopying() {
  for (const buttons of document.querySelectorAll(".copying")) buttons.hidden = false;
}
showCopying();
addEventListener("pagereplaced", showCopying);

// Unlike navigator.clipboard, this also works on a server that is reached by plain HTTP.
function copy(style) {
  const source = document.querySelector(".copying");
  const { markdown, text, html } = source.dataset;
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", style === "html" ? text : markdown);
    if (style === "html") event.clipboardData.setData("text/html", html);
  };
  document.addEventListener("copy", fill);
  const isDone = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  source.querySelector("[role=status]").textContent = isDone ? "Copied." : "Not copied. Try again.";
}

// Where a sentence or a section is once it has moved, so that the keyboard can follow it.
function afterMove(wish) {
  const [action, place, line] = wish.split(" ");
  const step = action.endsWith("down") ? 1 : action.endsWith("up") ? -1 : 0;
  if (!step) return wish;
  return action.startsWith("section") ? `${action} ${+place + step} 0` : `${action} ${place} ${+line + step}`;
}

async function edit(form, wish) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const body = new URLSearchParams(new FormData(form));
  body.set("do", wish);
  const page = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } })
    .then((reply) => reply.text())
    .catch(() => "");
  const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("draft");
  // The draft has been sent, or the login has ended. Sent as any form is, it is told which.
  if (!fresh) return sendAsUsual(form, wish);
  const typed = form.elements.note.value;
  if (typed !== body.get("note").replaceAll("\r", "")) fresh.elements.note.value = typed;
  form.replaceWith(fresh);
  showCopying();
  const usable = `button[value="${afterMove(wish)}"]:enabled`;
  const near = `#section-${wish.split(" ")[1]} button:enabled`;
  (fresh.querySelector(usable) ?? fresh.querySelector(near))?.focus();
  fresh.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
}

let isPassingOn = false;

function sendAsUsual(form, wish) {
  form.ariaBusy = null;
  isPassingOn = true;
  form.requestSubmit(form.querySelector(`button[value="${wish}"]`));
  isPassingOn = false;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (isPassingOn || form.id !== "draft" || (submitter.value === "send" && !form.ariaBusy)) return;
  event.preventDefault();
  event.stopPropagation();
  edit(form, submitter.value);
}, { capture: true });

document.addEventListener("click", async (event) => {
  const style = event.target.dataset.copy;
  if (!style) return;
  const note = document.getElementById("note");
  if (note && note.value !== note.defaultValue) await edit(note.form, "save");
  copy(style);
});
