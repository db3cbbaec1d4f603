// Hands each link and form to loe in the worker, and shows the page that comes back. It knows nothing of the game.

const mostBytes = Number(document.querySelector("meta[name=most-bytes]").content);
let waiting = null;
let shown = null;
let hasUnsavedWork = false;

// A worker takes on the page's Content-Security-Policy only if it is made from a blob.
const source = `import ${JSON.stringify(new URL("worker.js", import.meta.url).href)};`;
const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });

worker.onerror = (event) => waiting?.reject(event.message ?? "Some of its files could not be loaded.");
worker.onmessage = ({ data }) => {
  if (data.step) {
    document.getElementById("progress").value = data.step;
    document.getElementById("doing").textContent = data.doing;
  } else if (data.failure) {
    waiting.reject(data.failure);
  } else {
    waiting.resolve(JSON.parse(data.answer));
  }
};

// Any other fragment, such as the skip link's, is a place on the page that is shown.
const addressAsked = () => (location.hash === "" || location.hash.startsWith("#/") ? location.hash.slice(1) : null);

async function ask(makeRequest) {
  if (document.documentElement.ariaBusy) return;
  document.documentElement.ariaBusy = "true";
  const before = addressAsked();
  try {
    const request = await makeRequest();
    const answer = await new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      worker.postMessage(JSON.stringify(request));
    });
    show(answer, { isStillWanted: addressAsked() === before });
  } catch (failure) {
    showFailure(failure);
  } finally {
    document.documentElement.ariaBusy = null;
  }
  if (addressAsked() !== before) follow();
}

function follow() {
  const address = addressAsked();
  if (address !== null && address !== shown) ask(() => ({ address }));
}

function show(answer, { isStillWanted }) {
  const page = new DOMParser().parseFromString(answer.html, "text/html");
  document.title = page.title;
  document.body.replaceWith(page.body);
  enhance();
  shown = answer.address;
  hasUnsavedWork = answer.has_unsaved_work;
  if (isStillWanted && addressAsked() !== shown) history.pushState(null, "", `#${shown}`);
  const target = document.getElementById(answer.anchor);
  (target?.querySelector("a") ?? document.getElementById("main")).focus({ preventScroll: true });
  if (target) target.scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
  if (answer.download) save(...answer.download);
}

function showFailure(failure) {
  const notice = document.getElementById("failure");
  notice.querySelector("code").textContent = failure;
  notice.hidden = false;
  notice.scrollIntoView();
  document.getElementById("starting")?.remove();
}

function save(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.click();
}

// One byte past the limit is read, so that loe refuses the file.
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file.slice(0, mostBytes + 1));
  });
}

async function requestOf(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const request = { address: shown, action: action.slice(1), fields: {}, files: {} };
  for (const [name, value] of new FormData(form, button)) {
    if (typeof value === "string") request.fields[name] = value;
    else if (value.name) (request.files[name] ??= []).push([value.name, await base64Of(value)]);
  }
  return request;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.method === "get") location.hash = `${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`;
  else ask(() => requestOf(form, event.submitter));
});
document.addEventListener("change", ({ target }) => target.matches(".drop input") && target.form.requestSubmit());
// A file that is dropped where no field takes it would replace this page.
for (const name of ["dragover", "drop"]) {
  document.addEventListener(name, (event) => {
    if (event.dataTransfer.types.includes("Files") && !event.target.matches("input[type=file]")) event.preventDefault();
  });
}
addEventListener("hashchange", follow);
addEventListener("beforeunload", (event) => hasUnsavedWork && event.preventDefault());
ask(() => ({ address: addressAsked() ?? "" }));
