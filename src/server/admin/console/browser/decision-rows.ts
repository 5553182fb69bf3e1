import type { DecisionSummary } from "../../api/types.js";
import { byId, fill, h } from "./dom.js";
import { answerBadge, badge, code, LABEL_NAMES, outcomeBadge } from "./parts.js";

function shortTime(iso: string): string {
  const time = new Date(iso);
  const today = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, { dateStyle: today ? undefined : "short", timeStyle: "medium" });
}

function createRow(decision: DecisionSummary, onSelect: (id: string) => void): HTMLElement {
  const { id, tool, rule, time, app, user, traffic, findings, categories = [] } = decision;
  const targets = [...findings.map(({ value }) => value), ...categories].join(", ");
  const row = h(
    "button",
    { type: "button" },
    h("span", { class: "outcome" }),
    h("span", {}, h("b", {}, code(tool)), code(targets)),
    h("time", { class: "soft", datetime: time }, shortTime(time)),
    h("span", { class: "soft" }, user ? `${app} · ${user}` : app),
    h("span", { class: "soft" }, rule ?? "no rule matched", traffic !== "live" && ` · ${traffic}`),
    h("span", { class: "label" }),
    answerBadge(decision),
  );
  row.addEventListener("click", () => onSelect(id));
  return h("li", {}, row);
}

/** New rows arrive on top. Unless the list is at its top, they must not move the rows that are being read. */
function keepingPlace(scroller: HTMLElement, list: HTMLElement, change: () => void): void {
  const topOf = (element: Element): number => element.getBoundingClientRect().top;
  const anchor = scroller.scrollTop > 0 ? [...list.children].find((row) => topOf(row) >= topOf(scroller)) : undefined;
  const before = anchor ? topOf(anchor) : 0;
  change();
  if (anchor?.isConnected) scroller.scrollTop += topOf(anchor) - before;
}

const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** Arrows move within the list. J and K do so from anywhere in the view. */
export function moveByKey(event: KeyboardEvent): void {
  const [list, step] = [byId("rows"), STEPS[event.key]];
  const focused = list.querySelector<HTMLElement>("button:focus");
  if (!step || (event.key.length > 1 && !focused)) return;
  event.preventDefault();
  const rows = [...list.querySelectorAll<HTMLElement>("button")];
  const from = focused ?? list.querySelector<HTMLElement>("[aria-current=true]");
  const next = rows[from ? rows.indexOf(from) + step : 0];
  next?.focus();
  next?.click();
}

export function decisionRows(
  selectedId: () => string | undefined,
  onSelect: (id: string) => void,
): (decisions: readonly DecisionSummary[]) => void {
  const list = byId("rows");
  const show = keyedList<DecisionSummary>(list, {
    keyOf: ({ id }) => id,
    create: (decision) => createRow(decision, onSelect),
    update({ firstElementChild: row }, decision) {
      if (!row) return;
      const { id, feedback } = decision;
      row.ariaCurrent = String(id === selectedId());
      const parts = {
        ".outcome": outcomeBadge(decision),
        ".label": badge(feedback ? LABEL_NAMES[feedback.label] : ""),
      };
      for (const [selector, part] of Object.entries(parts)) {
        const place = row.querySelector(selector);
        if (place && place.textContent !== part.textContent) fill(place, part);
      }
    },
  });
  return (decisions) => {
    keepingPlace(byId("scroller"), list, () => show(decisions));
    // The whole list is one stop for the Tab key.
    const stop = list.querySelector("[aria-current=true]") ?? list.querySelector("button");
    for (const row of list.querySelectorAll("button")) row.tabIndex = row === stop ? 0 : -1;
  };
}

interface KeyedListOptions<Item> {
  readonly keyOf: (item: Item) => string;
  readonly create: (item: Item) => HTMLElement;
  /** Runs for new and kept elements alike, for the parts of an item that can change. */
  readonly update: (element: HTMLElement, item: Item) => void;
}

/** Shows items in `parent`. An item keeps its element across refreshes, and with it focus and selected text. */
function keyedList<Item>(
  parent: HTMLElement,
  { keyOf, create, update }: KeyedListOptions<Item>,
): (items: readonly Item[]) => void {
  let known = new Map<string, HTMLElement>();
  return (items) => {
    const next = new Map<string, HTMLElement>();
    for (const item of items) {
      const element = known.get(keyOf(item)) ?? create(item);
      update(element, item);
      next.set(keyOf(item), element);
    }
    for (const [key, element] of known) if (!next.has(key)) element.remove();
    let cursor = parent.firstElementChild;
    for (const element of next.values()) {
      if (element === cursor) cursor = cursor.nextElementSibling;
      else parent.insertBefore(element, cursor);
    }
    known = next;
  };
}
