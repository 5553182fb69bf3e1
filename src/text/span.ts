/** A range of UTF-16 offsets in a text, or of indexes in a list. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

interface MergeOptions<T> {
  /** Whether spans that only meet, one ending where the next starts, are merged too. Default: true. */
  readonly touching?: boolean;
  /** Gives the other fields of a merged span. Default: those of the span that starts first. */
  readonly join?: (first: T, second: T) => T;
}

/**
 * Sorts spans by their start, and makes one of those that overlap.
 *
 * @example
 * mergeSpans([{ start: 4, end: 9 }, { start: 0, end: 5 }]); // [{ start: 0, end: 9 }]
 */
export function mergeSpans<T extends Span>(spans: readonly T[], { touching = true, join }: MergeOptions<T> = {}): T[] {
  const merged: T[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || (touching ? last.end < span.start : last.end <= span.start)) merged.push(span);
    else
      merged[merged.length - 1] = {
        ...(join?.(last, span) ?? last),
        start: last.start,
        end: Math.max(last.end, span.end),
      };
  }
  return merged;
}

/**
 * Binary search: the first index below `length` that passes, or `length` if none does.
 * Once an index passes, every later one must pass too.
 *
 * @example
 * firstIndex(spans.length, (i) => spans[i].end > offset); // the span at or after `offset`
 */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Of a global pattern that matches no empty text. `matchAll` copies its pattern, which takes longer than most searches. */
export function* matchesOf(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  for (let at = 0; ; ) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (!match) return;
    at = pattern.lastIndex;
    yield match;
  }
}
