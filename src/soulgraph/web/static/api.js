// Talking to the daemon.

export async function call(op, args = {}) {
  const given = Object.entries(args).filter(([, value]) => value != null && value !== "");
  let response;
  try {
    const body = JSON.stringify(Object.fromEntries(given));
    response = await fetch(`api/${op}`, { method: "POST", headers: { "content-type": "application/json" }, body });
  } catch {
    const message = "soulgraph does not answer. If “soulgraph ui” or “soulgraph serve” has ended, run it again.";
    throw Object.assign(new Error(message), { isPassing: true });
  }
  const answer = await response.json().catch(() => ({ error: "The server failed. Run “soulgraph doctor”." }));
  const { ok, status } = response;
  if (!ok) throw Object.assign(new Error(answer.error), { status, isPassing: status >= 500 });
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
