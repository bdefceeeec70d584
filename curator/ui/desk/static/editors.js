// Small editors for structured values, so that a reviewer never writes JSON. Each edits in place.

import { fill, h, t } from "./dom.js";

const shown = (value) =>
  typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);

// What was text stays text, so that an order number does not turn into a number.
function typed(text, original) {
  if (typeof original === "string") return text;
  try {
    const value = JSON.parse(text);
    return typeof value === "number" && `${value}` !== text.trim() ? text : value;
  } catch {
    return text;
  }
}

const input = (label, value, onInput, more = {}) =>
  h("input", {
    value: shown(value),
    placeholder: label,
    ariaLabel: label,
    oninput: ({ target }) => onInput(target.value),
    ...more,
  });

const remover = (onclick) => h("button.plain.remove", { onclick, ariaLabel: t("Remove") }, "×");

function listEditor(items, drawItem, changed) {
  const element = h("div.list");
  const remove = (item) => (items.splice(items.indexOf(item), 1), draw(), changed());
  const draw = () =>
    fill(
      element,
      items.map((item) =>
        drawItem(
          item,
          remover(() => remove(item)),
        ),
      ),
    );
  element.add = (item) => {
    items.push(item);
    draw();
    changed();
    element.lastChild.querySelector("select, input").focus();
  };
  return draw();
}

export function pairsEditor(object, addLabel, onChange) {
  const pairs = Object.entries(object ?? {}).map(([name, value]) => ({
    name,
    value,
    original: value,
  }));
  const changed = () =>
    onChange(
      Object.fromEntries(pairs.filter((p) => p.name.trim()).map((p) => [p.name.trim(), p.value])),
    );
  const drawPair = (pair, remove) =>
    h(
      "div.fields",
      {},
      input(t("Name"), pair.name, (text) => ((pair.name = text), changed())),
      input(
        t("Value"),
        pair.value,
        (text) => ((pair.value = typed(text, pair.original)), changed()),
      ),
      remove,
    );
  const list = listEditor(pairs, drawPair, changed);
  return h(
    "div.pairs",
    {},
    list,
    h("button.plain.add", { onclick: () => list.add({ name: "", value: null }) }, addLabel),
  );
}

const LONGEST_VALUE = 60;

// Free text, such as a hand-over's summary, is left out: no agent would word it the same way twice.
export function argumentsOf(call) {
  const all =
    typeof call.arguments === "object" ? Object.entries(structuredClone(call.arguments ?? {})) : [];
  return Object.fromEntries(
    all.filter(([, value]) => typeof value !== "string" || value.length <= LONGEST_VALUE),
  );
}

const callFields = (call, changed) => [
  input(t("Tool"), call.name, (text) => ((call.name = text.trim()), changed())),
  pairsEditor(call.arguments, t("+ argument"), (values) => ((call.arguments = values), changed())),
];

const checkTypes = () => ({
  contains: [t("Contains"), { value: "" }],
  not_contains: [t("Does not contain"), { value: "" }],
  number: [t("Has the number"), { value: null, tolerance: 0 }],
  tool_called: [t("Calls the tool"), { name: "", arguments: {} }],
  tool_not_called: [t("Does not call the tool"), { name: "", arguments: {} }],
  exact_match: [t("Is exactly"), { value: "" }],
  regex_match: [t("Matches the pattern"), { pattern: "" }],
  json_match: [t("Is JSON with"), { value: {} }],
  field_present: [t("Has the field"), { field: "" }],
  llm_compare: [t("Says the same as (judged)"), { value: "" }],
});

function checkFields(check, changed) {
  const box = (name, label, read = (text) => text, more = {}) =>
    input(label, check[name], (text) => ((check[name] = read(text)), changed()), more);
  const field = box("field", t("In field (optional)"), (text) => text.trim() || undefined, {
    className: "narrow",
  });
  const numeric = { type: "number", step: "any" };
  switch (check.type) {
    case "tool_called":
    case "tool_not_called":
      return callFields(check, changed);
    case "field_present":
      return box("field", t("Field"));
    case "regex_match":
      return [box("pattern", t("Pattern")), field];
    case "json_match":
      return [
        field,
        pairsEditor(check.value, t("+ entry"), (values) => ((check.value = values), changed())),
      ];
    case "number":
      return [
        box("value", t("Number"), (text) => (text === "" ? null : Number(text)), numeric),
        box("tolerance", t("Give or take"), Number, { ...numeric, title: t("Give or take") }),
        field,
      ];
    default:
      return [box("value", t("Text")), field];
  }
}

export function checksEditor(checks, changed) {
  const types = checkTypes();
  const drawCheck = (check, remove) => {
    const fields = h("div.fields", {}, checkFields(check, changed));
    const onchange = ({ target }) => {
      const blank = structuredClone(types[target.value][1]);
      const kept = Object.entries(check).filter(
        ([name, it]) => typeof it === typeof blank[name] && name in blank && it !== null,
      );
      for (const name of Object.keys(check)) delete check[name];
      Object.assign(check, blank, Object.fromEntries(kept), { type: target.value });
      fill(fields, checkFields(check, changed));
      changed();
    };
    const options = Object.entries(types).map(([value, [label]]) =>
      h("option", { value, selected: value === check.type }, label),
    );
    return h(
      "div.check",
      {},
      h(
        "div.fields",
        {},
        h("select", { onchange, ariaLabel: t("Kind of check") }, options),
        remove,
      ),
      fields,
    );
  };
  return listEditor(checks, drawCheck, changed);
}

export function replyEditor(label, reply, observedCalls, changed) {
  const drawCall = (call, remove) => {
    const [name, values] = callFields(call, changed);
    return h("div.check", {}, h("div.fields", {}, name, remove, values));
  };
  const calls = listEditor((reply.tool_calls ??= []), drawCall, changed);
  const oninput = ({ target }) => ((reply.text = target.value), changed());
  const addCall = (text, call) =>
    h("button.plain.add", { onclick: () => calls.add(structuredClone(call)) }, text);
  return h(
    "div",
    {},
    h("label", {}, label, h("textarea", { value: reply.text ?? "", rows: 2, oninput })),
    calls,
    observedCalls.map((call) => addCall(t("+ its call of {tool}", { tool: call.name }), call)),
    addCall(t("+ tool call"), { name: "", arguments: {} }),
    pairsEditor(reply.fields, t("+ field"), (values) => ((reply.fields = values), changed())),
  );
}
