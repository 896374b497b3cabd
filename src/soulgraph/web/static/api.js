// Talking to the daemon.

export async function call(op, args = {}) {
  const given = Object.entries(args).filter(([, value]) => value != null && value !== "");
  let response;
  try {
    const body = JSON.stringify(Object.fromEntries(given));
    response = await fetch(`api/${op}`, { method: "POST", headers: { "content-type": "application/json" }, body });
  } catch {
    throw new Error("soulgraph does not answer. Run “soulgraph ui” again.");
  }
  const answer = await response.json().catch(() => ({ error: "The server failed. Run “soulgraph doctor”." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

/** Tells the page that the memory has changed, so that every part reloads its data. */
export const changed = () => dispatchEvent(new Event("memorychange"));

/** Calls an op that changes the memory, then refreshes the page. */
export async function change(op, args) {
  const answer = await call(op, args);
  changed();
  return answer;
}
