import type { Overview } from "../../api/types.js";
import type { Query } from "./address.js";
import { h } from "./dom.js";

type Step = Overview["series"][number];

interface Strip {
  readonly title: string;
  /** Stacked from the bottom. Each has a colour in the style sheet. */
  readonly parts: Readonly<Partial<Record<Exclude<keyof Step, "time">, string>>>;
  readonly filter: Query;
}

/** Blocks are few beside all calls, so each strip has a scale of its own. */
const STRIPS: readonly Strip[] = [
  { title: "Calls", parts: { calls: "calls" }, filter: { kind: "call" } },
  {
    title: "Stopped",
    parts: { blocked: "blocked", wouldBlock: "would block", held: "held" },
    filter: { kind: "call", action: "block,approve" },
  },
];

export function chart({ series, stepMs }: Overview, link: (filter: Query) => string): HTMLElement {
  const withDay = series.length * stepMs > 3 * 3_600_000;
  const when = (time: string): string =>
    new Date(time).toLocaleString(undefined, {
      weekday: withDay ? "short" : undefined,
      hour: "2-digit",
      minute: "2-digit",
    });

  function strip({ title, parts, filter }: Strip): HTMLElement {
    const names = Object.entries(parts) as [keyof Strip["parts"], string][];
    const sumOf = (step: Step): number => names.reduce((sum, [name]) => sum + step[name], 0);
    const most = Math.max(...series.map(sumOf));
    const bars = series.map((step) => {
      if (sumOf(step) === 0) return h("span");
      const words = `${when(step.time)}: ${names.map(([name, label]) => `${step[name]} ${label}`).join(", ")}`;
      const until = new Date(Date.parse(step.time) + stepMs).toISOString();
      const pieces = names.flatMap(([name]) => {
        const piece = h("i", { class: name });
        piece.style.height = `${(100 * step[name]) / most}%`;
        return step[name] > 0 ? piece : [];
      });
      return h(
        "a",
        { href: link({ ...filter, since: step.time, until }), title: words, "aria-label": words },
        ...pieces,
      );
    });
    const legend = names.map(([name, label]) => h("span", { class: "key" }, h("i", { class: name }), label));
    const scale = h("span", { class: "soft push" }, most > 0 && `tallest: ${most.toLocaleString()}`);
    return h(
      "div",
      { class: "stack" },
      h("div", { class: "row" }, h("h3", {}, title), ...(legend.length > 1 ? legend : []), scale),
      h("div", { class: "bars", role: "group", "aria-label": `${title} over time` }, ...bars),
    );
  }

  const ticks = [0, series.length >> 1, series.length - 1].map((at) => h("span", {}, when(series[at]?.time ?? "")));
  return h("figure", { class: "card stack padded" }, ...STRIPS.map(strip), h("div", { class: "ticks soft" }, ...ticks));
}
