// The right side: the case being written. `form` has the shape of CaseForm, and is edited in place.

import { fill, fold, h, key, notice, t } from "./dom.js";
import { argumentsOf, checksEditor, pairsEditor } from "./editors.js";

const roleName = (role) =>
  ({ user: t("User"), tool: t("Tool result"), human_agent: t("Human Agent") })[role] ?? t("Agent");

// An imported assertion may hold a line break, which must not split it.
const asLines = (assertions) => assertions.map((text) => text.replaceAll("\n", "⏎")).join("\n");
const fromLines = (lines) => lines.split("\n").map((line) => line.replaceAll("⏎", "\n"));

export class CaseEditor {
  constructor(item, form, tags, changed) {
    Object.assign(this, { item, form, changed });
    this.tags = tags.filter((tag) => !tag.retired || form[`${tag.kind}s`].includes(tag.name));
    this.tags.sort((one, other) => other.kind.localeCompare(one.kind));
    this.forgetUnknownTags();

    this.opinion = h("div.opinion");
    this.assertions = h("textarea", {
      value: asLines(form.assertions),
      rows: 3,
      placeholder: t("Recommends the LX-320 OR the LX-325\nBonus: mentions the heat sink"),
      oninput: () => this.set("assertions", fromLines(this.assertions.value)),
    });
    this.reading = h("ol.reading", { ariaLabel: t("As the judge will read them") });
    this.checks = checksEditor(form.checks, changed);
    this.checkButtons = h("div");
    this.chips = h("div.chips");
    this.goal = h("input", {
      value: form.goal,
      placeholder: t("Must not pick the popular part when it breaks a stated limit"),
      oninput: () => this.set("goal", this.goal.value),
    });
    this.remarks = h("div.remarks", { ariaLive: "polite" });
    this.input = fold([t("Input and context"), key("I")], () => this.inputEditor());
    this.drawReply();
    this.drawChips();
    this.upper = [
      this.opinion,
      h("label", {}, t("Assertions, one to a line"), key("A"), this.assertions),
      this.reading,
    ];
    this.lower = [
      this.checks,
      this.checkButtons,
      this.chips,
      h("label", {}, t("Goal"), key("L"), this.goal),
      this.remarks,
    ];
  }

  get reply() {
    return this.item.replies.find((reply) => reply.at === this.form.at);
  }

  get isBlank() {
    return !this.form.checks.length && !this.form.assertions.some((line) => line.trim());
  }

  set(name, value) {
    this.form[name] = value;
    this.changed();
  }

  choose(at) {
    if (at === this.form.at) return;
    this.form.observed_is = null;
    this.set("at", at);
    this.drawReply();
    this.input.redraw();
  }

  setOpinion(opinion) {
    this.set("observed_is", this.form.observed_is === opinion ? null : opinion);
    this.drawOpinion();
  }

  addAssertion(text) {
    const lines = this.form.assertions.filter((line) => line.trim());
    this.set("assertions", lines.includes(text) ? lines : [...lines, text]);
    this.assertions.value = asLines(this.form.assertions);
  }

  writeAssertion(text) {
    this.addAssertion(text);
    this.assertions.focus();
    this.assertions.selectionStart = this.assertions.value.length;
  }

  setGoal(text) {
    this.set("goal", (this.goal.value = text));
  }

  addCheck(call) {
    this.checks.add(
      call
        ? { type: "tool_called", name: call.name, arguments: argumentsOf(call) }
        : { type: "contains", value: "" },
    );
  }

  has(tag) {
    return this.form[`${tag.kind}s`].includes(tag.name);
  }

  toggle(tag) {
    if (!tag) return;
    const others = this.form[`${tag.kind}s`].filter((name) => name !== tag.name);
    this.set(`${tag.kind}s`, this.has(tag) ? others : [...others, tag.name]);
    this.chips
      .querySelectorAll("button")
      .forEach((chip, index) => (chip.ariaPressed = this.has(this.tags[index])));
  }

  showInspection({ assertions = [], remarks = [], faults = [] }) {
    const badge = (tone, text) => h(`span.badge.${tone}`, {}, text);
    const read = (assertion) =>
      h(
        "li",
        {},
        assertion.isBonus && badge("running", t("bonus")),
        assertion.isProhibition && badge("escalation", t("forbids")),
        assertion.alternatives.map((text, index) => [index > 0 && badge("running", t("or")), text]),
        assertion.remarks.map((remark) => h("p.remark", {}, remark)),
      );
    if (!faults.length) fill(this.reading, assertions.map(read));
    fill(
      this.remarks,
      faults.length > 0 && notice("problem", faults),
      remarks.map((remark) => h("p.remark", {}, remark)),
    );
  }

  // A draft may name a tag that was renamed or merged since, and that no chip could then remove.
  forgetUnknownTags() {
    for (const kind of ["trait", "distractor"]) {
      const known = [
        ...this.tags.filter((tag) => tag.kind === kind).map((tag) => tag.name),
        ...this.item.form[`${kind}s`],
      ];
      this.form[`${kind}s`] = this.form[`${kind}s`].filter((name) => known.includes(name));
    }
  }

  drawReply() {
    this.drawOpinion();
    const button = (call, ...label) =>
      h("button.plain.add", { onclick: () => this.addCheck(call) }, label);
    fill(
      this.checkButtons,
      button(null, t("+ code check"), key("X")),
      this.reply?.calls.map((call) => button(call, t("+ must call {tool}", { tool: call.name }))),
    );
  }

  drawOpinion() {
    if (!this.reply)
      return fill(
        this.opinion,
        notice("info", t("The agent answers nobody here, so there is no reply to test. Skip it.")),
      );
    if (this.reply.isAbsent) return fill(this.opinion);
    const hadFocus = [...this.opinion.querySelectorAll("button")].indexOf(document.activeElement);
    const button = (opinion, label, shortcut) =>
      h(
        `button.chip.${opinion}`,
        { ariaPressed: this.form.observed_is === opinion, onclick: () => this.setOpinion(opinion) },
        label,
        key(shortcut),
      );
    const hint = {
      down: t("The thumbs-down suggests bad."),
      up: t("The thumbs-up suggests good, but users thank wrong answers too."),
    };
    fill(
      this.opinion,
      this.item.replies.length > 1 &&
        h(
          "p.quiet",
          {},
          t("Test the first reply that went wrong. It is often earlier than the complaint."),
        ),
      h(
        "div",
        { role: "group", ariaLabel: t("This reply was") },
        h("b", {}, t("This reply was")),
        button("bad", t("Bad"), "B"),
        button("good", t("Good"), "G"),
      ),
      this.reply.rating && h("p.quiet", {}, hint[this.reply.rating]),
    );
    this.opinion.querySelectorAll("button")[hadFocus]?.focus();
  }

  drawChips() {
    const chip = (tag) => {
      const number = this.tags.indexOf(tag) + 1;
      const properties = {
        ariaPressed: this.has(tag),
        title: t(tag.description),
        onclick: () => this.toggle(tag),
      };
      return h("button.chip", properties, tag.name, number < 10 && key(`${number}`));
    };
    const group = (kind, label) =>
      h(
        "div",
        { role: "group", ariaLabel: label },
        h("b", {}, label),
        this.tags.filter((tag) => tag.kind === kind).map(chip),
      );
    fill(this.chips, group("trait", t("Traits")), group("distractor", t("Distractors")));
  }

  inputEditor() {
    const { form, item } = this;
    const box = (message, position) =>
      message.index <= this.reply?.question &&
      message.content &&
      h(
        "label",
        {},
        roleName(message.role),
        h("textarea", {
          value: form.input_edits[position] ?? message.content,
          oninput: ({ target }) =>
            this.set("input_edits", { ...form.input_edits, [position]: target.value }),
        }),
      );
    return [
      item.input.map(box),
      h("b", {}, t("Context")),
      pairsEditor(form.context ?? item.context, t("+ entry"), (values) =>
        this.set("context", values),
      ),
    ];
  }
}
