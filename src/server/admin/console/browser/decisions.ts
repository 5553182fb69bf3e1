import type { DecisionPage, DecisionSummary } from "../../api/types.js";
import { address, type Query, rewrite } from "./address.js";
import { type Api, messageOf } from "./api.js";
import { decisionDetail } from "./decision-detail.js";
import { decisionRows, moveByKey } from "./decision-rows.js";
import { button, byId, fill, h, readForm, writeForm } from "./dom.js";

const PAGE_SIZE = "100";
const TYPING_MS = 200;

const DECISION_ID = /\bdec_\w+/;
/** Which of a decision's two marks a key presses. */
const MARK_KEYS: Readonly<Record<string, number>> = { f: 0, a: 1 };

const SUGGESTED = ["rule", "tool", "app"] as const;
const MAX_SUGGESTIONS = 200;

interface Filters {
  /** What the API filters by. */
  readonly query: Query;
  /** Searched for here, in the decisions that are loaded. */
  readonly text: string;
}

async function fetchPages(api: Api, query: Filters["query"], count: number): Promise<DecisionPage> {
  let { decisions, next } = await api.decisions({ ...query, limit: PAGE_SIZE });
  for (let fetched = 1; fetched < count && next !== null; fetched++) {
    const page = await api.decisions({ ...query, limit: PAGE_SIZE, before: next });
    decisions = [...decisions, ...page.decisions];
    next = page.next;
  }
  return { decisions, next };
}

function whyEmpty({ query, text }: Filters, { next }: DecisionPage): string {
  if (next !== null) return "None of the newest decisions matches. An older one may.";
  if (text || Object.keys(query).length > 0) return "No decision matches these filters.";
  return "No decisions yet. Each tool call that passes through the gateway will appear here.";
}

/** Wires up the list and the selected decision, and gives the function that refreshes them. */
export function decisionsView(api: Api, onProblem: (error: unknown) => void): () => Promise<void> {
  let loaded: DecisionPage = { decisions: [], next: null };
  let selectedId: string | undefined;
  let pages = 1;
  let latestLoad = 0;
  let typing: ReturnType<typeof setTimeout> | undefined;
  const pause = byId("pause");
  const showRows = decisionRows(() => selectedId, select);
  const form = byId<HTMLFormElement>("filters");
  const detail = byId("detail");
  const [placeholder] = detail.children;
  const remember = (): void => rewrite("decisions", { ...readForm(form), id: selectedId ?? "" });

  function render(): void {
    const filters = readFilters();
    const shown = loaded.decisions.filter((decision) =>
      mentions(decision, DECISION_ID.exec(filters.text)?.[0] ?? filters.text),
    );
    showRows(shown);
    fill(byId("no-rows"), whyEmpty(filters, loaded));
    byId("no-rows").hidden = shown.length > 0;
    byId("older").hidden = loaded.next === null;
  }

  async function load(): Promise<void> {
    const thisLoad = ++latestLoad;
    const { query, text } = readFilters();
    const id = DECISION_ID.exec(text)?.[0];
    // An id is looked up, however old it is and whatever the other filters say.
    const fetched = id
      ? {
          decisions: await api.decision(id).then(
            (one) => [one],
            () => [],
          ),
          next: null,
        }
      : await fetchPages(api, query, pages);
    if (thisLoad !== latestLoad) return;
    loaded = fetched;
    suggestNames(loaded.decisions);
    render();
    const fate = loaded.decisions.find((each) => each.id === selectedId)?.fate;
    if (id && id !== selectedId) await select(id);
    else if (selectedId && detail.dataset.fate === "held" && fate && fate !== "held") await select(selectedId);
  }

  function showFeedback(id: string, feedback: DecisionSummary["feedback"]): void {
    loaded = { ...loaded, decisions: loaded.decisions.map((each) => (each.id === id ? { ...each, feedback } : each)) };
    render();
  }

  async function select(id: string): Promise<void> {
    selectedId = id;
    render();
    remember();
    // Until the new one arrives, a click must not mark the old one.
    detail.inert = true;
    const found = await api.decision(id).catch(messageOf);
    if (id !== selectedId) return;
    if (typeof found === "string") fill(detail, h("p", { class: "empty", role: "alert" }, found));
    else fill(detail, ...decisionDetail(api, found, (feedback) => showFeedback(id, feedback)));
    detail.dataset.fate = typeof found === "string" ? "" : found.fate;
    detail.scrollTop = 0;
    detail.inert = false;
    // On a phone it lies below the list.
    if (detail.getBoundingClientRect().top > innerHeight * 0.7) detail.scrollIntoView({ block: "start" });
  }

  function filter(): void {
    remember();
    pages = 1;
    showChips(form, filter);
    load().catch(onProblem);
  }

  function enter(): void {
    const { view, query } = address();
    if (view !== "decisions") return;
    writeForm(form, query);
    selectedId = query.id;
    if (selectedId) void select(selectedId);
    else fill(detail, placeholder);
    filter();
  }

  function onKey(event: KeyboardEvent): void {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    if (address().view !== "decisions" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    moveByKey(event);
    if (!detail.inert) detail.querySelectorAll<HTMLElement>(".marks button")[MARK_KEYS[event.key] ?? -1]?.click();
    if (event.key !== "/") return;
    event.preventDefault();
    form.querySelector("input")?.focus();
  }

  addEventListener("hashchange", enter);
  addEventListener("keydown", onKey);
  enter();
  form.addEventListener("input", () => {
    clearTimeout(typing);
    remember();
    typing = setTimeout(filter, TYPING_MS);
  });
  byId("older").addEventListener("click", () => {
    pages++;
    load().catch(onProblem);
  });
  pause.addEventListener("click", () => {
    pause.ariaPressed = String(pause.ariaPressed !== "true");
  });

  return async () => {
    if (pause.ariaPressed !== "true" && !document.hidden && address().view === "decisions") await load();
  };
}

function readFilters(): Filters {
  const { text = "", ...query } = readForm(byId<HTMLFormElement>("filters"));
  return { query, text: text.toLowerCase() };
}

/** The filters that only links set. Each is a button that removes it. */
function showChips(form: HTMLFormElement, onChange: () => void): void {
  const set = [...form.querySelectorAll<HTMLInputElement>("input[type=hidden]")].filter(({ value }) => value);
  const chips = set.map((field) => {
    const { name, value } = field;
    const shown = name === "since" || name === "until" ? new Date(value).toLocaleString() : value;
    const remove = (): void => {
      field.value = "";
      onChange();
    };
    return button(`${name} ${shown} ×`, remove, { class: "chip", title: "Remove this filter" });
  });
  fill(byId("chips"), ...chips);
}

function mentions(decision: DecisionSummary, text: string): boolean {
  const { id, requestId, app, tool, rule, message, review, findings, categories = [] } = decision;
  const targets = findings.flatMap(({ value, from }) => [value, from]);
  const fields = [
    id,
    requestId,
    decision.user,
    decision.conversation,
    app,
    tool,
    rule,
    message,
    review?.reason,
    ...targets,
    ...categories,
  ];
  return fields.join("\n").toLowerCase().includes(text);
}

/** The API matches whole names, so the fields offer the names seen so far. */
function suggestNames(decisions: readonly DecisionSummary[]): void {
  for (const field of SUGGESTED) {
    const list = byId<HTMLDataListElement>(`${field}-names`);
    const known = new Set([...list.options].map(({ value }) => value));
    for (const { [field]: value } of decisions) {
      if (!value || known.has(value) || known.size >= MAX_SUGGESTIONS) continue;
      known.add(value);
      list.append(h("option", { value }));
    }
  }
}
