// Calls to the desk's routes.

export class Refused extends Error {
  constructor(faults) {
    super(faults.join("\n"));
    this.faults = faults;
  }
}

export async function ask(route, body, options = {}) {
  const response = await fetch(`/desk/${route}`, { method: "POST", body: JSON.stringify(body), ...options });
  const answer = await response.json();
  if (!response.ok) throw new Refused(answer.faults);
  return answer;
}
