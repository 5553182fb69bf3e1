export const AT_ONCE = 16;

/** Maps several items at a time, and keeps their order. */
export async function concurrently<T, R>(
  items: readonly T[],
  map: (item: T) => Promise<R>,
  onDone?: () => void,
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [at, item] of queue) {
      results[at] = await map(item);
      onDone?.();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return results;
}
