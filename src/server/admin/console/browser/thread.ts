import type { Thread } from "../../api/types.js";
import { address, linkTo } from "./address.js";
import { type Child, h } from "./dom.js";
import { answerBadge, badge, code, note, outcomeBadge } from "./parts.js";

/** A conversation's calls in order, and what became of each. */
export function threadList({ earlier, decisions }: Thread, selected: string): Child[] {
  const gone = earlier.map((tool) =>
    h("li", { class: "row" }, code(tool), badge("ran", "good"), note("no decision is on record")),
  );
  const kept = decisions.map((decision) => {
    const { id, tool, findings, time } = decision;
    const name =
      id === selected
        ? h("b", {}, code(tool))
        : h("a", { href: linkTo("decisions", { ...address().query, id }) }, code(tool));
    return h(
      "li",
      { class: "row", "aria-current": String(id === selected) },
      name,
      outcomeBadge(decision),
      answerBadge(decision),
      findings[0] && code(findings[0].value),
      h("time", { class: "soft push", datetime: time }, new Date(time).toLocaleTimeString()),
    );
  });
  return [h("ol", { class: "thread" }, ...gone, ...kept)];
}
