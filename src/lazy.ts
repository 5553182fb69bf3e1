/** A value that is worked out on first use. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** What a `WeakMap` has. */
export interface Slot<Key extends object, T> {
  get(key: Key): T | undefined;
  has(key: Key): boolean;
  set(key: Key, value: T): void;
}

/** A class that extends it puts its private fields on the object that it is given. */
class Given {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its purpose
    return object;
  }
}

/**
 * A `WeakMap` whose values are private fields of their keys. V8's young collections keep all values of a `WeakMap`, so
 * one that points back to its key would move each request to the old heap. A field is never removed, so make a slot
 * once, and not for each request or policy.
 */
export function slot<Key extends object, T>(): Slot<Key, T> {
  return class Holder extends Given {
    #value: T | undefined;

    static get = (key: Key): T | undefined => (#value in key ? key.#value : undefined);
    static has = (key: Key): boolean => #value in key;
    static set = (key: Key, value: T): void => {
      (#value in key ? key : new Holder(key)).#value = value;
    };
  };
}

/** One value for each key object, worked out on first use and kept as long as the key lives. */
export function perObject<Key extends object, T>(make: (key: Key) => T, made = slot<Key, T>()): (key: Key) => T {
  return (key) => {
    let value = made.get(key);
    if (value === undefined && !made.has(key)) {
      value = make(key);
      made.set(key, value);
    }
    return value as T;
  };
}

/** One value for each key, where keys are few or outlive the function. */
export function memo<Key, T>(make: (key: Key) => T): (key: Key) => T {
  let made: Map<Key, T> | undefined;
  return (key) => {
    made ??= new Map();
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as T;
  };
}
