// The left side: a cursor on the turns, the reply under test, and where the input is cut.

import { afterPaint, h, t } from "./dom.js";

const NEARBY = 10;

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

  // Only the turns around the reply are drawn at first, so that a long thread opens as fast as a short one.
  open(at) {
    const question = this.item.replies.find((reply) => reply.at === at)?.question ?? 0;
    const scroll = () => {
      const { clientHeight } = this.scroller;
      this.scroller.scrollTop = Math.max(
        this.turns[question].offsetTop - 40,
        this.turns[at ?? 0].offsetTop - clientHeight / 2,
      );
    };
    const far = this.turns.filter((_, index) => Math.abs(index - question) > NEARBY);
    for (const turn of far) turn.classList.add("far", "later");
    this.moveTo(this.turns[at ?? 0]);
    scroll();
    afterPaint(() => {
      for (const turn of far) turn.classList.remove("later");
      if (far.length) scroll();
    });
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
    return (this.item.replies.findLast((reply) => reply.question <= index) ?? this.item.replies[0])
      ?.at;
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
