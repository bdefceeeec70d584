// What the browser keeps, so that a reload, a lost connection or a restart loses nothing.

class Shelf {
  constructor(storage, owner) {
    this.storage = storage;
    this.prefix = `casewright ${owner} `;
  }

  get(name) {
    return JSON.parse(this.storage.getItem(this.prefix + name));
  }

  set(name, value) {
    if (value == null) this.storage.removeItem(this.prefix + name);
    else this.storage.setItem(this.prefix + name, JSON.stringify(value));
  }

  all(start) {
    const names = Object.keys(this.storage).filter((name) => name.startsWith(this.prefix + start));
    return names.map((name) => JSON.parse(this.storage.getItem(name))).filter(Boolean);
  }
}

export class Memory {
  constructor(owner) {
    this.browser = new Shelf(localStorage, owner);
    this.tab = new Shelf(sessionStorage, owner);
    this.desk = this.tab.get("desk") ?? crypto.randomUUID();
    this.tab.set("desk", this.desk);
  }

  draft(subject) {
    return this.browser.get(`draft ${subject}`);
  }

  keepDraft(subject, form) {
    this.browser.set(`draft ${subject}`, form);
    if (form) this.browser.set("last drafted", subject);
  }

  // A decision stays here until the server has acknowledged or refused it. Each has an entry of its
  // own, so that two tabs cannot overwrite each other's.
  post(decision) {
    const order = Math.max(Date.now(), 1 + (this.outbox().at(-1)?.order ?? 0));
    const posted = { ...decision, id: crypto.randomUUID(), order };
    this.browser.set(`outbox ${posted.id}`, posted);
    return posted;
  }

  outbox() {
    return this.browser.all("outbox ").sort((one, other) => one.order - other.order);
  }

  settle(decision) {
    this.browser.set(`outbox ${decision.id}`, null);
  }
}
