import type { GroupList } from "../../api/types.js";
import { linkTo, type Query } from "./address.js";
import { type Api, messageOf } from "./api.js";
import { button, type Child, fill, h } from "./dom.js";
import { badge, code, copyable, LABEL_NAMES, note } from "./parts.js";

const MARKS = { false_positive: "All false positives", real_attack: "All real attacks" } as const;

function groupCard(api: Api, group: GroupList["groups"][number], within: Query, onMarked: () => void): HTMLElement {
  const { id, app, tool, rule, enforced, message, count, unmarked, examples, allow, latest } = group;
  const result = h(
    "span",
    { role: "status", class: "soft" },
    unmarked === 0 ? "All are marked" : `${unmarked} not marked`,
  );
  const lines = h(
    "details",
    {},
    h("summary", {}, "Lines that allow them"),
    allow && copyable(allow.description, allow.yaml),
  );

  async function mark(label: keyof typeof MARKS): Promise<void> {
    try {
      // A block that came after this card was drawn has not been looked at.
      const { marked } = await api.markGroup(id, { ...within, until: latest.time, label });
      fill(result, `Marked ${marked} as ${LABEL_NAMES[label]}`);
      lines.open ||= label === "false_positive";
      onMarked();
    } catch (error) {
      fill(result, h("span", { class: "bad" }, messageOf(error)));
    }
  }

  const marks = Object.entries(MARKS).map(([label, text]) =>
    button(text, () => mark(label as keyof typeof MARKS), api.only("review")),
  );
  const blocks = `${count} ${enforced ? "blocked" : "would be blocked"}`;
  return h(
    "article",
    { class: "card stack padded" },
    h(
      "header",
      { class: "row" },
      h("a", { href: linkTo("decisions", { ...within, group: id }) }, h("b", {}, blocks)),
      h("h2", {}, code(tool)),
      badge(app),
    ),
    h(
      "div",
      { class: "stack" },
      h("p", {}, h("b", {}, rule), `: ${message}`),
      examples.length > 0 && note("Such as ", code(examples.join(", "))),
    ),
    h("div", { class: "row" }, ...marks, result),
    allow && lines,
  );
}

export function groupCards(api: Api, { groups, complete }: GroupList, within: Query, onMarked: () => void): Child[] {
  return [
    !complete && note("There are too many blocks to read, so these are of the newest ones."),
    ...groups.map((group) => groupCard(api, group, within, onMarked)),
    groups.length === 0 && h("p", { class: "card empty" }, "Nothing was blocked in this time."),
  ];
}
