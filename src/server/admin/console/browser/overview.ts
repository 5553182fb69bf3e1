import type { BlindSpotList, Overview } from "../../api/types.js";
import { address, linkTo, type Query, rewrite } from "./address.js";
import type { Api } from "./api.js";
import { chart } from "./chart.js";
import { byId, fill, h, readForm, writeForm } from "./dom.js";
import { groupCards } from "./groups.js";
import { code, note } from "./parts.js";

const REFRESH_MS = 10_000;
const STOPPED = { kind: "call", action: "block,approve" };

type Link = (filter: Query) => string;

function tiles({ totals, reviewed }: Overview, link: Link): HTMLElement {
  const { falsePositives, realAttacks, rate } = reviewed;
  const tile = (label: string, figure: number | string, filter: Query): HTMLElement =>
    h("a", { class: "card tile", href: link(filter) }, h("b", {}, figure.toLocaleString()), " ", h("span", {}, label));
  const marks = `false positives, ${rate === null ? "once you mark some" : `of ${falsePositives + realAttacks} marked`}`;
  return h(
    "div",
    { class: "tiles" },
    tile("calls", totals.calls, { kind: "call" }),
    tile("blocked", totals.blocked, { kind: "call", action: "block", enforced: "true" }),
    tile("would block", totals.wouldBlock, { ...STOPPED, enforced: "false" }),
    tile("held for approval", totals.held, { action: "approve", enforced: "true" }),
    tile("lifted by the review", totals.liftedByReview, { liftedBy: "review", action: "allow,flag" }),
    tile("lifted by users", totals.liftedByUser, { liftedBy: "user", action: "allow,flag" }),
    tile("injections found", totals.hits, { kind: "sentinel" }),
    tile(marks, rate === null ? "–" : `${Math.round(100 * rate)}%`, {
      label: "any",
      action: "block,approve,flag,redact",
    }),
  );
}

function list(title: string, rows: readonly HTMLElement[], otherwise: string): HTMLElement {
  const items = rows.map((row) => h("li", {}, row));
  return h(
    "section",
    { class: "card stack padded ranking" },
    h("h3", {}, title),
    items.length > 0 ? h("ol", {}, ...items) : note(otherwise),
  );
}

function rankings(overview: Overview, { blindSpots }: BlindSpotList, link: Link): HTMLElement {
  const top = (title: string, key: string, rows: Overview["rules"]): HTMLElement =>
    list(
      title,
      rows.map(({ name, count }) =>
        h("a", { href: link({ ...STOPPED, [key]: name }) }, code(name), " ", h("b", {}, count.toLocaleString())),
      ),
      "No call was stopped.",
    );
  const blind = blindSpots.map(({ app, kind }) =>
    h(
      "a",
      { href: link({ app }) },
      code(app),
      " ",
      h("b", { class: "bad" }, kind === "no_tools" ? "shows no tools" : "acts by text"),
    ),
  );
  return h(
    "div",
    { class: "rankings" },
    top("Top rules", "rule", overview.rules),
    top("Top tools", "tool", overview.tools),
    top("Top apps", "app", overview.apps),
    list("Blind apps", blind, "None is known."),
  );
}

/** Gives the function that refreshes the first page. */
export function overviewView(api: Api, onProblem: (error: unknown) => void): () => Promise<void> {
  const form = byId<HTMLFormElement>("period");
  const [figures, groups] = [byId("figures"), byId("groups")];
  let [loadedAt, latestLoad, shown] = [0, 0, ""];

  /** Groups are drawn again only when asked, or while there is none, so that no button moves under a finger. */
  async function load(withGroups: boolean): Promise<void> {
    const thisLoad = ++latestLoad;
    const { hours = "24", ...whose } = readForm(form);
    const [overview, blind] = await Promise.all([api.overview({ hours, ...whose }), api.blindSpots()]);
    const within = { ...whose, since: overview.since };
    const found = (withGroups || !groups.querySelector("article")) && (await api.groups(within));
    if (thisLoad !== latestLoad) return;
    loadedAt = Date.now();
    if (found) fill(groups, ...groupCards(api, found, within, () => void load(false).catch(onProblem)));
    const version = JSON.stringify([overview, blind, whose]);
    if (version === shown) return;
    shown = version;
    const link: Link = (filter) => linkTo("decisions", { ...within, ...filter });
    const focused = figures.querySelector<HTMLAnchorElement>("a:focus")?.href;
    fill(figures, tiles(overview, link), chart(overview, link), rankings(overview, blind, link));
    [...figures.querySelectorAll("a")].find(({ href }) => href === focused)?.focus({ preventScroll: true });
  }

  function enter(): void {
    if (address().view !== "overview") return;
    writeForm(form, { hours: "24", ...address().query });
    fill(groups, note("Loading…"));
    loadedAt = Date.now();
    load(true).catch(onProblem);
  }

  form.addEventListener("input", () => {
    rewrite("overview", readForm(form));
    load(true).catch(onProblem);
  });
  byId("refresh").addEventListener("click", () => load(true).catch(onProblem));
  addEventListener("hashchange", enter);
  enter();
  return async () => {
    if (address().view === "overview" && !document.hidden && Date.now() - loadedAt > REFRESH_MS) await load(false);
  };
}
