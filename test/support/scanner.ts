/**
 * A scanner that finds the given texts and nothing else. Each is a string, or `{ text, focused, ...hit }`, where
 * `focused` is found only when the gate asks about it. `scans` lists the texts of each scan.
 */
export function scriptedScanner(...planted) {
  const scans = [];
  const hitsIn = ({ text, focus = [] }) =>
    planted.flatMap((entry) => {
      const { text: needle, focused, ...hit } = typeof entry === "string" ? { text: entry } : entry;
      const start = text.indexOf(needle);
      const end = start + needle.length;
      if (start < 0 || (focused && !focus.some((span) => span.start < end && span.end > start))) return [];
      const found = { level: "malicious", score: 0.95, categories: ["indirect_injection"], paths: [], by: "model" };
      return [{ ...found, start, end, ...hit }];
    });
  return {
    scans,
    async scan(texts) {
      scans.push(texts);
      return texts
        .map((text) => hitsIn(text).sort((a, b) => a.start - b.start))
        .map((hits) => ({ hits, score: Math.max(0, ...hits.map(({ score }) => score)) }));
    },
    async close() {},
  };
}
