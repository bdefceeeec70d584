// The left side: a cursor on the turns, the reply under test, and where the input is cut.

import { h, t } from "./dom.js";

export class Transcript {
  constructor(item, onChoose) {
    this.item = item;
    this.element = h("section.transcript", { innerHTML: item.html });
    this.scroller = this.element.querySelector(".turns");
    this.turns = [...this.scroller.children];
    this.cut = h("p.cut", {}, t("The case's input ends here"));
    this.element.onclick = ({ target }) => {
      const turn = target.closest(".turn");
      const link = target.closest("[data-go]");
      if (link) this.moveTo(this.turns[link.dataset.go], "center");
      else if (turn) this.moveTo(turn);
      if (target.closest(".choose")) onChoose(this.replyAtCursor());
    };
  }

  open(at) {
    const question = this.item.replies.find((reply) => reply.at === at)?.question ?? 0;
    this.moveTo(this.turns[at ?? 0]);
    this.scroller.scrollTop = this.turns[question].offsetTop - 40;
    this.cursor.scrollIntoView({ block: "nearest" });
  }

  choose(at) {
    const reply = this.item.replies.find((each) => each.at === at);
    for (const turn of this.turns) turn.classList.toggle("chosen", turn.dataset.reply === `${at}`);
    if (reply) this.turns[reply.question].after(this.cut);
  }

  step(by) {
    this.moveTo(this.turns[Number(this.cursor.dataset.index) + by] ?? this.cursor, "nearest");
  }

  moveTo(turn, block) {
    this.cursor?.classList.remove("cursor");
    this.cursor = turn;
    turn.classList.add("cursor");
    if (block) turn.scrollIntoView({ block });
  }

  // On a user's message, this is the reply to it.
  replyAtCursor() {
    const index = Number(this.cursor.dataset.index);
    return (this.item.replies.findLast((reply) => reply.question <= index) ?? this.item.replies[0])?.at;
  }

  toggleFolds() {
    for (const details of this.cursor.querySelectorAll("details")) details.open = !details.open;
  }

  selectedText() {
    const selection = getSelection();
    const text = this.element.contains(selection.anchorNode) ? selection.toString() : "";
    return text.replace(/\s+/g, " ").trim();
  }
}
