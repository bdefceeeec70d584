const PAGE = 200;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const rows = [...document.getElementById("cases").children].map((element) => ({
  element,
  ...JSON.parse(element.dataset.facets),
  text: element.firstElementChild.textContent.toLowerCase(),
}));
let shown = PAGE;

function draw() {
  const { outcome, tag, variant, search } = Object.fromEntries(new FormData(form));
  let matches = 0;
  for (const row of rows) {
    const fits =
      (!outcome || row.outcomes.includes(outcome)) &&
      (!tag || row.tags.includes(tag)) &&
      (!variant || row.variant === variant) &&
      row.text.includes(search.toLowerCase());
    row.element.classList.toggle("late", !fits || ++matches > shown);
  }
  form.querySelector("output").value = `${matches} of ${rows.length} cases`;
  more.hidden = matches <= shown;
}

function unpack({ target }) {
  const packed = target.querySelector(":scope > noscript");
  if (packed) packed.outerHTML = packed.textContent;
}

document.addEventListener("toggle", unpack, true);
form.oninput = () => ((shown = PAGE), draw());
form.onsubmit = () => false;
more.onclick = () => ((shown += 5 * PAGE), draw());
draw();
