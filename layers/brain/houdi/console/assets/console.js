// Every page works without this. It keeps a page current, sends chat messages and files in place, and goes on with
// an audit search.

const main = document.querySelector("main");
const connection = document.querySelector("#connection");

async function load(address, options) {
  const response = await fetch(address, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok) return page;
  const reason = [...page.querySelectorAll("#problem > :is(h1, .prose)")].map((part) => part.textContent.trim());
  throw Object.assign(new Error(reason.join(". ")), { status: response.status });
}

// Makes `old` like `fresh` in place, so that focus, open panels and what is being typed all stay. An element with an
// id is never turned into another: an approval's button cannot come to mean a different approval.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("textarea, select, input:not([type=hidden]), [data-keep]")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
  }
  const ids = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  let place = old.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    const own = wanted.id && [...old.children].find((child) => child.id === wanted.id);
    // Moving an element would take its focus away, so what stands before it goes instead.
    while (own && place !== own) [place] = [place.nextSibling, place.remove()];
    if (place?.nodeName === wanted.nodeName && place.id === wanted.id) {
      morph(place, wanted);
      place = place.nextSibling;
    } else {
      old.insertBefore(wanted, place);
    }
  }
  while (place) [place] = [place.nextSibling, place.remove()];
}

const isChat = main.matches(".talk");
const toEnd = () => scrollTo(0, document.documentElement.scrollHeight);

function show(page) {
  const wasAtEnd = innerHeight + scrollY > document.documentElement.scrollHeight - 120;
  morph(main, page.querySelector("main"));
  document.title = page.title;
  if (isChat && wasAtEnd) toEnd();
}

// Refreshing. Each request is billed on AWS, so it stops in a hidden tab and in one that nobody touches.

let timer;
let turn = 0;
let touchedAt = Date.now();
let isPaused = false;

function schedule(seconds = Number(main.dataset.refresh)) {
  clearTimeout(timer);
  if (seconds) timer = setTimeout(refresh, seconds * 1000);
}

async function refresh() {
  isPaused = document.hidden || Date.now() - touchedAt > main.dataset.idle * 1000;
  if (isPaused) {
    connection.textContent = "En pausa. Toca para actualizar.";
    return;
  }
  const mine = ++turn;
  try {
    const page = await load(location.pathname + location.search);
    if (mine !== turn) return;
    show(page);
    connection.textContent = "";
    schedule();
  } catch (error) {
    const isFinal = [401, 403, 404].includes(error.status);
    connection.textContent = isFinal ? "Esta página ya no se actualiza. Recárgala." : "Sin conexión. Reintentando…";
    schedule(isFinal ? 0 : 10);
  }
}

for (const kind of ["pointerdown", "pointermove", "keydown", "wheel", "visibilitychange"]) {
  document.addEventListener(kind, () => {
    touchedAt = Date.now();
    if (isPaused && !document.hidden) refresh();
  }, { passive: true });
}
schedule();

// Chat.

const composer = document.querySelector("#composer");
const note = document.querySelector("#composer-note");
const picker = composer?.querySelector("[type=file]");

async function upload(file) {
  const { part, most, mostInWords } = composer.dataset;
  if (file.size > most) throw new RangeError(`${file.name} pasa del límite de ${mostInWords}.`);
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (let number = 0; number * part < file.size; number++) {
    note.textContent = `Subiendo ${file.name}: ${Math.round((100 * number * part) / file.size)} %`;
    const body = file.slice(number * part, (number + 1) * part, "application/octet-stream");
    await load(`${composer.action}/uploads/${id}/${number}`, { method: "POST", headers: { "x-token": composer.token.value }, body });
  }
  return { id, name: file.name, type: file.type, size: file.size };
}

let isSending = false;

async function say(form, button) {
  if (isSending) return;
  isSending = true;
  const body = new URLSearchParams(new FormData(form, button));
  try {
    const files = [];
    for (const file of form === composer ? picker.files : []) files.push(await upload(file));
    body.set("files", JSON.stringify(files));
    const page = await load(form.action, { method: "POST", body });
    if (form === composer) {
      if (composer.text.value.replaceAll("\r", "") === body.get("text").replaceAll("\r", "")) composer.text.value = "";
      picker.value = "";
    }
    note.textContent = "";
    turn++;
    history.replaceState(null, "", form.action);
    show(page);
    toEnd();
    schedule(0.3);
  } catch (error) {
    const isOurs = error.status || error instanceof RangeError;
    note.textContent = (isOurs && error.message) || "No sé si llegó: se cortó la conexión. Tu mensaje sigue aquí.";
  } finally {
    isSending = false;
  }
}

if (isChat) {
  if (!location.search) toEnd();
  picker.addEventListener("change", () => {
    note.textContent = [...picker.files].map((file) => `📎 ${file.name}`).join("  ");
  });
  composer.text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  });
}

document.addEventListener("submit", (event) => {
  if (isChat) {
    event.preventDefault();
    say(event.target, event.submitter);
  } else {
    turn++;
    clearTimeout(timer);
    event.target.setAttribute("aria-busy", "true");
  }
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Audit: one request searches one stretch of the trail.

const entries = document.querySelector("#entries");
for (let next; (next = document.querySelector("#further a")) && entries.children.length < next.dataset.wanted; ) {
  const page = await load(next.href).catch(() => null);
  if (!page) break;
  entries.append(...page.querySelector("#entries").children);
  morph(document.querySelector("#further"), page.querySelector("#further"));
}
