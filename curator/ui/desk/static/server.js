// Calls to the desk's routes. One that fails throws an error whose `faults` say why.

import { t } from "./dom.js";

class Failure extends Error {
  constructor(faults) {
    super(faults.join(" "));
    this.faults = faults;
  }
}

// The server understood, and said no. Asking again would not help.
export class Refused extends Failure {}

export async function ask(route, body, options = {}) {
  let response, answer;
  try {
    response = await fetch(`/desk/${route}`, {
      method: "POST",
      body: JSON.stringify(body),
      ...options,
    });
    answer = await response.json();
  } catch {
    throw new Failure([t("The server cannot be reached.")]);
  }
  if (!response.ok) throw new (response.status < 500 ? Refused : Failure)(answer.faults);
  return answer;
}
