import type { Node, Scalar, Structure } from "./types.js";

/** Plain objects and arrays. A number that would lose digits (`00123`, a big integer) stays a string. */
export function toData(structure: Structure): unknown {
  return dataOf(structure.root);
}

function dataOf(node: Node): unknown {
  switch (node.kind) {
    case "scalar":
      return scalarData(node);
    case "inner":
      return dataOf(node.root);
    case "list":
      return node.items.map(dataOf);
    case "map":
      // fromEntries defines own properties, so a key named __proto__ sets no prototype.
      return Object.fromEntries(node.entries.map(([key, value]) => [key.value, dataOf(value)]));
  }
}

function scalarData({ type, value }: Scalar): unknown {
  if (type === "null") return null;
  if (type === "boolean") return value === "true";
  if (type === "string" || /^-?0\d/.test(value)) return value;
  const number = Number(value);
  return (/^-?\d+$/.test(value) ? Number.isSafeInteger(number) : Number.isFinite(number)) ? number : value;
}
