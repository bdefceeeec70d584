// Elements and wording. Children are added as text; only the server's escaped HTML is parsed.

let strings = {};

export function useStrings(translations) {
  strings = translations;
}

export function t(text, values = {}) {
  return (strings[text] ?? text).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (tag === "button") element.type = "button";
  for (const [name, value] of Object.entries(properties)) {
    if (name === "list" || name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return children.length ? fill(element, ...children) : element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action));

export const key = (name) => h("kbd", { "aria-hidden": true }, name);

export const notice = (tone, ...lines) =>
  h(
    `div.notice.${tone}`,
    {},
    lines.flat().map((line) => h("p", {}, line)),
  );

// A fold whose content is drawn each time it opens.
export function fold(summary, draw) {
  const content = h("div");
  const details = h("details.section", {}, h("summary", {}, summary), content);
  details.redraw = () => details.open && fill(content, draw());
  details.ontoggle = details.redraw;
  return details;
}
