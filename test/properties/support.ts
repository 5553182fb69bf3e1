import fc from "fast-check";

export const check = (property) => fc.assert(property, { seed: 8, numRuns: 200 });

/** Text made of the pieces that a parser treats specially, which random characters would seldom line up. */
export const soup = (pieces, maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));
