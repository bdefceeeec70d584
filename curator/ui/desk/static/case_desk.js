// The desk on one stored case.

import { fill, h, notice, t } from "./dom.js";
import { Frame, once } from "./frame.js";
import { ask, Refused } from "./server.js";

export class CaseDesk extends Frame {
  constructor(data) {
    super(data);
    this.dataset = data.dataset;
    this.subject = `${data.dataset}/${data.case}`;
    this.needsLoading = true;
    const back = h(
      "a",
      { href: `/datasets?${new URLSearchParams({ dataset: data.dataset })}` },
      t("Back to the dataset"),
    );
    fill(
      this.footer,
      back,
      h("button.primary", { onclick: once(() => this.save()), title: "Ctrl+Enter" }, t("Save")),
    );
    this.show(null);
    this.sync();
  }

  save() {
    if (this.needsLoading || !this.canSave()) return;
    this.decide({
      kind: "revise",
      dataset: this.dataset,
      case: this.data.case,
      revision: this.sheet.form.revision,
    });
    this.tell(t("Saved to {dataset}.", { dataset: this.dataset }));
    // Typing on would build on a revision that is about to be replaced.
    this.right.inert = true;
    this.reload();
  }

  reload() {
    this.needsLoading = true;
    this.sync();
  }

  canUndo(decision) {
    return decision.subject === this.subject;
  }

  reopen() {
    this.reload();
  }

  refused(decision, faults) {
    this.tell("");
    if (decision.subject !== this.subject) return this.complain(faults);
    const theirs = () => (this.memory.keepDraft(this.subject, null), this.reload());
    const mine = () => ((this.sheet.form.revision = this.sheet.item.revision), this.save());
    this.complain(
      faults,
      h("button", { onclick: theirs }, t("Discard mine")),
      h("button", { onclick: mine }, t("Save mine over it")),
    );
  }

  async exchange() {
    await this.send("deliver");
    if (!this.needsLoading || this.memory.outbox().length) return;
    try {
      this.show(await ask("case", { dataset: this.dataset, case: this.data.case }));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.show(null);
      fill(this.left, notice("problem", error.faults));
    }
    this.needsLoading = this.right.inert = false;
  }
}
