// Conveniences only: every served page works without this file.

const each = (selector, act, within = document) => within.querySelectorAll(selector).forEach(act);

// It lasts until the tab is closed. A browser that blocks storage refuses even to give it.
let remembered = {};
try {
  remembered = sessionStorage;
} catch {}

function follow(control, update) {
  control.addEventListener("change", update);
  // After Back, the browser fills the form in again only once this script has run.
  addEventListener("pageshow", () => setTimeout(update), { once: true });
  update();
}

function checkSize(input) {
  input.setCustomValidity(input.files[0]?.size > Number(input.dataset.mostBytes) ? input.dataset.tooLarge : "");
}

// Unlike the Clipboard API, this works on pages that are served over plain HTTP.
function copy(box, status) {
  box.select();
  status.textContent = document.execCommand("copy") ? "Copied." : "It is selected: copy it with your keyboard.";
}

// Pasted text outlives a change of page, until it is sent. If it is refused or asked about, it comes back with the page.
function keepDraft(box) {
  const key = box.form.action;
  const keep = () => (remembered[key] = box.value);
  box.value ||= remembered[key] ?? "";
  keep();
  box.addEventListener("input", keep);
  each("form", (form) => {
    if (form === box.form || (form.elements.held && form.action === key)) form.addEventListener("submit", () => delete remembered[key]);
  });
}

// The check page calls this again whenever it draws a page.
function enhance() {
  // Show and send only the fields that the chosen action or event uses. An order's own cells stay until it changes.
  each("[data-chooses]", (select) =>
    follow(select, () =>
      each("[data-for]", (part) => {
        const control = part.querySelector("input, select");
        const isUsed = select.value && part.dataset.for.split(" ").includes(select.value);
        part.hidden = !isUsed && !(control?.defaultValue && select.selectedOptions[0].defaultSelected);
        if (control) control.disabled = part.hidden;
      }, select.form)));

  // Suggest what fits the chosen action, or the chosen power's own mages, units and castings.
  each("[data-suggests-by]", (input) => {
    const select = input.form.elements[input.dataset.suggestsBy];
    const lists = [...input.parentElement.querySelectorAll("datalist")];
    const fitting = () => lists.find((list) => list.dataset.fits.split("\t").includes(select.value));
    follow(select, () => input.setAttribute("list", fitting()?.id ?? ""));
  });

  each("textarea[name=text]", keepDraft);

  // The markup that was copied last is the likeliest to be wanted again.
  each("[data-markup]", (details) => {
    details.open = details.dataset.markup === remembered.markup;
    details.onclick = () => (remembered.markup = details.dataset.markup);
  });

  each(".drop input", (input) => input.addEventListener("change", () => checkSize(input)));

  each("[data-copies]", (line) => {
    line.hidden = false;
    line.querySelector("button").onclick = () => copy(line.previousElementSibling, line.querySelector("span"));
  });

  // Only the browser knows the address at which the pages are reached.
  each("a.address", (link) => (link.textContent = link.href));
}

// Sending one form draws the page anew, which would empty the others. Pasted text is kept anyway.
function askBeforeLosing(event) {
  const isTyped = (input) => (input.type === "radio" ? input.checked !== input.defaultChecked : input.value !== input.defaultValue);
  const inputs = [...document.querySelectorAll("form[method=post] input:is(:not([type]), [type=radio]):enabled")];
  if (!inputs.some((input) => input.form !== event.target && isTyped(input))) return;
  if (confirm("What you entered in another form on this page has not been sent, and will be lost. Go on?")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("submit", askBeforeLosing, { capture: true });

// A file dropped anywhere on the page is sent at once.
function onDrag(name, act) {
  document.addEventListener(name, (event) => {
    const input = document.querySelector(".drop input");
    if (!input) return;
    event.preventDefault();
    input.closest(".drop").classList.toggle("lit", name === "dragover");
    act?.(input, event.dataTransfer.files);
  });
}

onDrag("dragover");
onDrag("dragleave");
onDrag("drop", (input, files) => {
  if (!files.length) return;
  input.files = files;
  checkSize(input);
  if (files.length > 1 && !input.multiple) input.setCustomValidity("Drop one file at a time.");
  input.form.requestSubmit();
});

// A page that the browser kept for its Back button shows the campaign as it was then.
addEventListener("pageshow", (event) => event.persisted && "served" in document.body.dataset && location.reload());

enhance();
