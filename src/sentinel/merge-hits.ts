import type { Hit } from "./types.js";

/** In text order. Hits that overlap become one, as grave as the graver. */
export function mergeHits(hits: readonly Hit[]): Hit[] {
  const merged: Hit[] = [];
  for (const hit of hits.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || last.end <= hit.start) merged.push(hit);
    else merged[merged.length - 1] = join(last, hit);
  }
  return merged;
}

function join(first: Hit, second: Hit): Hit {
  const paths = new Map([...first.paths, ...second.paths].map((path) => [JSON.stringify(path), path]));
  return {
    ...(first.level === "malicious" || second.by === "budget" ? first : second),
    start: first.start,
    plain: first.plain && second.plain,
    end: Math.max(first.end, second.end),
    score: Math.max(first.score, second.score),
    categories: [...new Set([...first.categories, ...second.categories])],
    paths: [...paths.values()],
  };
}
