export const VIEWS = ["overview", "decisions", "approvals", "policy"] as const;
type View = (typeof VIEWS)[number];

export type Query = Readonly<Record<string, string>>;

/** The address holds the view, its filters and the selected decision, so that a reload or a link shows the same. */
export function address(): { view: View; query: Query } {
  const [, name, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return {
    view: VIEWS.find((view) => view === name) ?? "overview",
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

export function linkTo(view: View, query: Query = {}): string {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return given.size > 0 ? `#${view}?${given}` : `#${view}`;
}

/** For what the operator has just changed in this view. It adds no step to the browser's history. */
export function rewrite(view: View, query: Query): void {
  if (address().view === view) history.replaceState(null, "", linkTo(view, query));
}
