// Conveniences only: every served page works without this file.

const each = (selector, act, within = document) => within.querySelectorAll(selector).forEach(act);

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

// The check page calls this again whenever it draws a page.
function enhance() {
  // Show only the fields that the chosen action or event uses. A filled one stays, since it will be sent.
  each("[data-chooses]", (select) =>
    follow(select, () =>
      each("[data-for]", (part) => {
        const isUsed = select.value && part.dataset.for.split(" ").includes(select.value);
        part.hidden = !isUsed && !part.querySelector("input")?.value;
      }, select.form)));

  // Suggest the chosen action's own options, or the chosen power's own mages, units and castings.
  each("[data-suggests]", (select) => {
    const input = document.getElementById(select.dataset.suggests);
    follow(select, () => input.setAttribute("list", `${input.id}-${select.selectedIndex}`));
  });

  each(".drop input", (input) => input.addEventListener("change", () => checkSize(input)));

  each("[data-copies]", (line) => {
    line.hidden = false;
    line.querySelector("button").onclick = () => copy(line.previousElementSibling, line.querySelector("span"));
  });

  // Only the browser knows the address at which the pages are reached.
  each("a.address", (link) => (link.textContent = link.href));
}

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
