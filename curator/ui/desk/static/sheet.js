// One open conversation or case: its transcript, its form, and the lint that follows the typing.

import { Proving, Suggestions } from "./assist.js";
import { h } from "./dom.js";
import { CaseEditor } from "./form.js";
import { Privacy } from "./privacy.js";
import { ask, Refused } from "./server.js";
import { Transcript } from "./transcript.js";

const INSPECT_AFTER_MS = 150;

export class Sheet {
  constructor(item, desk) {
    Object.assign(this, { item, desk, faults: [] });
    const draft = desk.memory.draft(item.id);
    this.isRestored = Boolean(draft?.assertions);
    this.form = structuredClone({ ...item.form, revision: item.revision, ...draft });
    this.transcript = new Transcript(item, (at) => this.choose(at));
    this.editor = new CaseEditor(item, this.form, desk.data.tags, () => this.changed());
    this.proving = new Proving(this.editor, desk.data.agents, () => this.draft());
    this.suggestions = new Suggestions(this.editor, desk.data.missingKey, () =>
      this.proving.replies.redraw(),
    );
    this.privacy = new Privacy(this.editor, desk, () => this.draft());
    this.panel = h(
      "div.form",
      {},
      this.editor.upper,
      this.suggestions.element,
      this.editor.lower,
      this.privacy.element,
      this.editor.input,
      this.proving.parts,
    );
    this.opinion = this.form.observed_is;
    this.transcript.choose(this.form.at);
  }

  opened() {
    this.transcript.open(this.form.at);
    this.suggestions.load();
    this.inspectSoon();
  }

  draft() {
    const subject = this.item.revision
      ? { case: this.desk.data.case }
      : { conversation: this.item.id };
    return { ...subject, dataset: this.desk.dataset, form: this.form };
  }

  choose(at) {
    if (at == null) return;
    this.editor.choose(at);
    this.transcript.choose(at);
    this.suggestions.load();
  }

  changed() {
    this.desk.memory.keepDraft(this.item.id, this.form);
    this.faults = [];
    this.suggestions.draw();
    if (this.opinion !== this.form.observed_is) this.proving.replies.redraw();
    this.opinion = this.form.observed_is;
    this.inspectSoon();
  }

  inspectSoon() {
    clearTimeout(this.timer);
    const timer = setTimeout(async () => {
      if (this.form.at == null) return;
      const inspection = await ask("inspect", this.draft()).catch((error) =>
        error instanceof Refused ? error : null,
      );
      if (inspection && timer === this.timer) this.show(inspection);
    }, INSPECT_AFTER_MS);
    this.timer = timer;
  }

  show(inspection) {
    this.faults = inspection.faults ?? [];
    this.editor.showInspection(this.editor.isBlank ? {} : inspection);
    this.privacy.show(inspection.maskedArguments ?? []);
    this.proving.showStored(inspection.proof ?? "");
  }
}
