/** A value that is worked out on first use. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** One value for each key object, worked out on first use and kept as long as the key lives. */
export function perObject<Key extends object, T>(make: (key: Key) => T): (key: Key) => T {
  const made = new WeakMap<Key, T>();
  return (key) => {
    let value = made.get(key);
    if (value === undefined && !made.has(key)) {
      value = make(key);
      made.set(key, value);
    }
    return value as T;
  };
}

/** One value for each key, where keys are few or outlive the function. Weak keys cost the collector more. */
export function memo<Key, T>(make: (key: Key) => T): (key: Key) => T {
  let made: Map<Key, T> | undefined;
  return (key) => {
    made ??= new Map();
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as T;
  };
}
