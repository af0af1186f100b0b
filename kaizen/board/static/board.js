// Keeps the page up to date, and shows a refusal beside its form. Without it, every page and form still works.
"use strict";

const PERIOD = 300; // milliseconds
const body = document.body;
let sending = false;
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Changes only what differs, so that focus, ticks and half-typed words stay.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.dataset.ticket !== fresh.dataset.ticket) {
    // Swapping it would let a click meant for what was read approve something else.
    old.classList.add("stale");
  } else {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
      if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
      else old.removeAttribute(name);
    }
    morphChildren(old, fresh);
  }
}

// A child is known by its id, or else by its place among those of its tag.
function morphChildren(old, fresh) {
  const keyed = (parent) => {
    const counts = {};
    const place = ({ nodeName }) => `${nodeName} ${(counts[nodeName] = (counts[nodeName] ?? 0) + 1)}`;
    const nodes = [...parent.childNodes].filter((node) => !node.classList?.contains("refusal"));
    return new Map(nodes.map((node) => [node.id ? `#${node.id}` : place(node), node]));
  };
  const [had, wanted] = [keyed(old), keyed(fresh)];
  for (const [key, node] of had) if (!wanted.has(key) || node.nodeType === Node.TEXT_NODE) node.remove();
  let last = null;
  for (const [key, node] of wanted) {
    const kept = had.get(key)?.parentNode ? had.get(key) : node;
    if (kept !== node) morph(kept, node);
    const place = last ? last.nextSibling : old.firstChild;
    if (place !== kept) old.insertBefore(kept, place);
    last = kept;
  }
}

async function refresh() {
  const answer = await fetch(location.href, { headers: { "if-none-match": body.dataset.pulse } });
  body.classList.toggle("closed", answer.status === 403);
  if (answer.status !== 200) return;
  const page = parse(await answer.text());
  if (sending) return;
  document.title = page.title;
  body.dataset.pulse = page.body.dataset.pulse;
  for (const part of ["main", ".rail nav"]) morph(document.querySelector(part), page.querySelector(part));
}

async function follow() {
  await refresh().catch(() => body.classList.add("closed"));
  setTimeout(follow, PERIOD);
}

function refuse(form, ...reason) {
  const notice = document.createElement("div");
  notice.className = "notice refusal";
  notice.setAttribute("role", "alert");
  notice.append(...reason);
  (form.querySelector("footer") ?? form.closest("li") ?? form).append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (sending) return;
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  document.querySelector(".refusal")?.remove();
  sending = body.classList.toggle("busy", true);
  try {
    const answer = await fetch(address, { method: "POST", body: fields });
    if (answer.redirected) return location.assign(answer.url);
    const text = await answer.text();
    refuse(form, ...(parse(text).getElementById("reason")?.childNodes ?? [text]));
  } catch {
    refuse(form, "The board did not answer. Start it again with kaizen board.");
  }
  sending = body.classList.toggle("busy", false);
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".own [type=text]")) target.previousElementSibling.checked = target.value !== "";
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector("details[open]:has(> .menu)")?.removeAttribute("open");
});

if (body.dataset.pulse) setTimeout(follow, PERIOD);
