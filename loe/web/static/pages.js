// Conveniences only: every page works without this file.

const each = (selector, act, within = document) => within.querySelectorAll(selector).forEach(act);

function follow(control, update) {
  control.addEventListener("change", update);
  update();
}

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

// A file dropped anywhere on the page is sent at once.
each(".drop input", (input) => {
  const checkSize = () =>
    input.setCustomValidity(input.files[0]?.size > Number(input.dataset.mostBytes) ? input.dataset.tooLarge : "");
  const light = (isLit) => input.closest(".drop").classList.toggle("lit", isLit);
  input.addEventListener("change", checkSize);
  document.addEventListener("dragleave", () => light(false));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    light(true);
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    light(false);
    if (!event.dataTransfer.files.length) return;
    input.files = event.dataTransfer.files;
    checkSize();
    if (input.files.length > 1) input.setCustomValidity("Drop one file at a time.");
    input.form.requestSubmit();
  });
});

// Only the browser knows the address at which the pages are reached.
each("a.address", (link) => (link.textContent = link.href));
