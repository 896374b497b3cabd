// The address holds the page's state: #/view?project=…&item=…, and the view's own parameters.

export function current() {
  // Matches "#/search?q=redis".
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "week", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link to the same view with some parameters changed, or to another view of the same project. */
export function href(changes, view) {
  const now = current();
  const params = { ...(view ? { project: now.params.project } : now.params), ...changes };
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${view ?? now.view}${query && "?"}${query}`;
}

export function go(changes, view) {
  location.hash = href(changes, view);
}

/** The attributes of a link to an item's details. The address is rebuilt on click, as the route may have changed. */
export function opens(id) {
  const onclick = (event) => (event.currentTarget.href = href({ item: id }));
  return { href: href({ item: id }), onclick };
}
