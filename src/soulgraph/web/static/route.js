// The address holds the page's state: #/view?project=…&item=…, and the view's own parameters.

export function current() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "graph", params: Object.fromEntries(new URLSearchParams(query)) };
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

/** A link that opens an item's details. Its address is made when it is used, since the route may have moved on. */
export function opens(id) {
  const onclick = (event) => (event.currentTarget.href = href({ item: id }));
  return { href: href({ item: id }), onclick };
}
