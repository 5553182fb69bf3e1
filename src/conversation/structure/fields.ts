import type { JsonPath } from "../types.js";
import type { Field, Inner, Node, Scalar } from "./types.js";

type Place = Pick<Inner, "locate" | "escaped">;

export function listFields(root: Node): Field[] {
  const fields: Field[] = [];
  // The rows of a table share their keys.
  const listed = new Set<Scalar>();

  function add({ span, value, syntax }: Scalar, type: Field["type"], path: JsonPath, { locate, escaped }: Place): void {
    if (span) fields.push({ start: locate(span.start), end: locate(span.end), path, value, type, syntax, escaped });
  }

  function walk(node: Node, path: JsonPath, place: Place): void {
    if (node.kind === "scalar") add(node, node.type, path, place);
    else if (node.kind === "inner") walk(node.root, path, within(place, node));
    else if (node.kind === "list") for (const [i, item] of node.items.entries()) walk(item, [...path, i], place);
    else {
      for (const [key, value] of node.entries) {
        const inner = [...path, key.value];
        if (!listed.has(key)) add(key, "key", inner, place);
        listed.add(key);
        walk(value, inner, place);
      }
    }
  }

  walk(root, [], { locate: (offset) => offset, escaped: false });
  return fields.sort((a, b) => a.start - b.start);
}

function within(outer: Place, inner: Place): Place {
  return { locate: (offset) => outer.locate(inner.locate(offset)), escaped: outer.escaped || inner.escaped };
}
