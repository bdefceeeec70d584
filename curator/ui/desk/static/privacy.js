// Masking at the desk: further spans, a test account's values, and the case as it will be published.

import { fill, h, key, notice, t } from "./dom.js";
import { ask } from "./server.js";

export class Privacy {
  constructor(editor, desk, draft) {
    Object.assign(this, { editor, desk, draft });
    this.rows = new Map();
    this.list = h("div");
    const maskButton = h(
      "button.plain.add",
      { onclick: () => this.mask(desk.sheet.transcript.selectedText()) },
      t("Mask the selection"),
      key("M"),
    );
    const previewButton = h(
      "button.plain.add",
      { onclick: () => this.preview() },
      t("See it as published"),
      key("V"),
    );
    this.element = h("div", {}, this.list, maskButton, previewButton);
    this.show([]);
  }

  mask(text) {
    if (!text) return this.desk.tell(t("Select the text to mask first."));
    this.replace(text, this.editor.form.replacements[text] ?? "");
    this.addRow(text);
  }

  replace(original, value) {
    this.editor.set("replacements", { ...this.editor.form.replacements, [original]: value });
  }

  // Rows are only ever added, so that an answer from the server never takes a box from under the typing.
  show(maskedArguments) {
    for (const { original, tool } of maskedArguments) this.addRow(original, tool);
    for (const original of Object.keys(this.editor.form.replacements)) this.addRow(original);
  }

  addRow(original, tool) {
    if (this.rows.has(original)) return;
    const unmask = () => {
      const { [original]: _, ...others } = this.editor.form.replacements;
      this.editor.set("replacements", others);
      this.rows.get(original).remove();
      this.rows.delete(original);
    };
    const box = h("input", {
      value: this.editor.form.replacements[original] ?? "",
      placeholder: t("A test account's value"),
      ariaLabel: t("In place of {text}", { text: original }),
      oninput: () => this.replace(original, box.value),
    });
    const why = tool
      ? t("{text} is masked, and is an argument of {tool}.", { text: original, tool })
      : t("{text} is masked.", { text: original });
    const remove =
      !tool && h("button.plain.remove", { onclick: unmask, ariaLabel: t("Remove") }, "×");
    this.rows.set(original, h("div.fields.masked", {}, h("span", {}, why), box, remove));
    this.list.append(this.rows.get(original));
  }

  async preview() {
    const content = h("div.published");
    this.desk.openDialog(t("The case as it will be published"), content);
    try {
      content.innerHTML = (await ask("preview", this.draft())).html;
    } catch (error) {
      fill(content, notice("problem", error.faults));
    }
  }
}
