// What a model or an agent adds to the form: Suggest, Prove and Try.

import { fill, fold, h, key, notice, t } from "./dom.js";
import { replyEditor } from "./editors.js";
import { ask } from "./server.js";

const failure = (error) => notice("problem", error.faults);

// Asked for once for each reply, and ahead of the reviewer.
export function suggestionFor(item, at) {
  item.suggestions ??= {};
  item.suggestions[at] ??= ask("suggest", { conversation: item.id, at }).catch((error) => ({
    error,
  }));
  return item.suggestions[at];
}

export class Suggestions {
  constructor(editor, missingKey, onReply) {
    Object.assign(this, { editor, missingKey, onReply, offers: [] });
    this.element = h("div.suggestions");
  }

  async load() {
    const { item, form } = this.editor;
    const at = form.at;
    this.offers = [];
    if (item.revision || at == null) return;
    if (this.missingKey)
      return fill(
        this.element,
        h("p.quiet", {}, t("Suggestions need {key}.", { key: this.missingKey })),
      );
    fill(this.element, h("p.quiet", {}, t("Drafting suggestions…")));
    const suggestion = await suggestionFor(item, at);
    if (at !== form.at) return;
    if (suggestion.error) {
      const again = () => (delete item.suggestions[at], this.load());
      return fill(
        this.element,
        failure(suggestion.error),
        h("button.plain.add", { onclick: again }, t("Try again")),
      );
    }
    this.offers = this.offersIn(suggestion).filter((offer) => offer.text);
    this.draw();
  }

  offersIn(suggestion) {
    const { editor } = this;
    const { form } = editor;
    const tags = editor.tags.filter((tag) => suggestion[`${tag.kind}s`].includes(tag.name));
    const reply = (side, label) => ({
      label,
      text: suggestion[side],
      isWanted: () => form.observed_is && !side.startsWith(form.observed_is) && !form[side]?.text,
      take: () => (editor.set(side, { ...form[side], text: suggestion[side] }), this.onReply()),
    });
    return [
      ...suggestion.assertions.map((text) => ({
        text,
        isWanted: () => !form.assertions.includes(text),
        take: () => editor.addAssertion(text),
      })),
      ...tags.map((tag) => ({
        label: t("Tag"),
        text: tag.name,
        isWanted: () => !editor.has(tag),
        take: () => editor.toggle(tag),
      })),
      {
        label: t("Goal"),
        text: suggestion.goal,
        isWanted: () => !form.goal,
        take: () => editor.setGoal(suggestion.goal),
      },
      reply("good_reply", t("A good reply")),
      reply("bad_reply", t("A bad reply")),
    ];
  }

  accept(offers = this.offers) {
    for (const offer of offers.filter((each) => each.isWanted())) {
      offer.take();
      this.editor.set("accepted_suggestions", [
        ...new Set([...this.editor.form.accepted_suggestions, offer.text]),
      ]);
    }
  }

  draw() {
    if (!this.offers.length) return;
    const wanted = this.offers.filter((offer) => offer.isWanted());
    const button = (offer) =>
      h(
        "button.plain.offer",
        { onclick: () => this.accept([offer]) },
        offer.label && h("span.tag", {}, offer.label),
        offer.text,
      );
    const all = h("button.plain.add", { onclick: () => this.accept() }, t("Accept all"), key("Y"));
    fill(
      this.element,
      wanted.length > 0 && [h("b", {}, t("Suggested by a model")), all, wanted.map(button)],
    );
  }
}

export class Proving {
  constructor(editor, agents, draft) {
    Object.assign(this, { editor, draft });
    this.proof = h("div", { ariaLive: "polite" });
    this.attempt = h("div", { ariaLive: "polite" });
    this.replies = fold([t("Replies to prove it with"), key("W")], () => this.replyEditors());
    this.agent = h(
      "select",
      { ariaLabel: t("Agent to try") },
      agents.map((name) => h("option", {}, name)),
    );
    const prove = h(
      "button",
      {
        onclick: () => this.prove(),
        title: t("Check that a bad reply fails the case, and a good one passes"),
      },
      t("Prove"),
      key("P"),
    );
    const attempt = h("button", { onclick: () => this.try() }, t("Try on"), key("E"));
    this.parts = [
      this.replies,
      h("div.fields.tests", {}, prove, attempt, this.agent),
      this.proof,
      this.attempt,
    ];
  }

  prove() {
    const { form } = this.editor;
    if (form.observed_is && !form.good_reply && !form.bad_reply) this.replies.open = true;
    return this.run(this.proof, "prove", {});
  }

  try() {
    return this.run(this.attempt, "try", { agent: this.agent.value });
  }

  async run(output, route, more) {
    if (output.ariaBusy === "true") return;
    output.asked = JSON.stringify(this.draft());
    output.ariaBusy = "true";
    fill(output, h("p.quiet", {}, t("Judging…")));
    try {
      const { html } = await ask(route, { ...this.draft(), ...more });
      output.innerHTML = html;
      if (output.asked !== JSON.stringify(this.draft()))
        output.prepend(notice("info", t("The case has been edited since.")));
    } catch (error) {
      fill(output, failure(error));
    }
    output.ariaBusy = "false";
    output.scrollIntoView({ block: "nearest" });
  }

  showStored(html) {
    const isAboutThisDraft = this.proof.asked === JSON.stringify(this.draft());
    if (this.proof.ariaBusy !== "true" && !isAboutThisDraft) this.proof.innerHTML = html;
  }

  replyEditors() {
    const { form, reply } = this.editor;
    if (!form.observed_is && !reply?.isAbsent)
      return h("p.quiet", {}, t("Say whether the production reply was good or bad."));
    const labels = { good: t("A good reply"), bad: t("A bad reply") };
    return Object.keys(labels)
      .filter((side) => side !== form.observed_is)
      .map((side) => {
        const written = form[`${side}_reply`] ?? {};
        return replyEditor(labels[side], written, reply.calls, () =>
          this.editor.set(`${side}_reply`, written),
        );
      });
  }
}
