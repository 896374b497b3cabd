// Noticing that the memory has changed, whoever changed it.

import { call } from "./api.js";
import { fill } from "./dom.js";

const POLL_MS = 2000;
const STOPPED = "soulgraph is stopped. It starts again when you use this page or your agent.";

/**
 * Calls `look(hasChanged)` now, and then every two seconds while the page is visible. After a failure the page says
 * so, and goes on asking.
 */
export async function follow(look) {
  const banner = document.getElementById("banner");
  for (let known; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
    if (document.hidden && known) continue;
    try {
      const version = await call("memory_version"); // null while the daemon is stopped, since asking would start it
      if (version || known === undefined) await look(version !== known);
      known = version;
      fill(banner, !version && STOPPED);
    } catch (error) {
      known = null;
      fill(banner, error.message);
    }
  }
}
