import { perObject } from "../../lazy.js";
import { celType, RECORDS } from "./types.js";

const SOURCE = Symbol("source");

/**
 * The library tells records apart by their class, and facts are plain objects. A view gives one a class, and reads
 * each field of it only when a condition does.
 */
class View {
  readonly [SOURCE]: object;

  constructor(source: object) {
    this[SOURCE] = source;
  }
}

export const VIEWS: ReadonlyMap<string, typeof View> = new Map(
  [...RECORDS].map(([name, fields]) => {
    const RecordView = class extends View {};
    for (const [field, type] of fields) defineField(RecordView.prototype, field, celType(type));
    return [name, RecordView];
  }),
);

/** The library reads an object's type from its `constructor`, which JSON can have as a key. A Map has no such clash. */
const asCollection = perObject((value: object): unknown =>
  Array.isArray(value) ? value.map(asData) : new Map(Object.entries(value).map(([key, item]) => [key, asData(item)])),
);

function asData(value: unknown): unknown {
  return typeof value === "object" && value !== null ? asCollection(value) : value;
}

function defineField(prototype: View, field: string, type: string): void {
  const record = type.startsWith("list<") ? type.slice("list<".length, -1) : type;
  const holdsRecords = RECORDS.has(record);
  Object.defineProperty(prototype, field, {
    get(this: View): unknown {
      const raw: unknown = Reflect.get(this[SOURCE], field);
      if (!holdsRecords) return type.includes("dyn") ? asData(raw) : raw;
      const value = Array.isArray(raw) ? raw.map((item) => view(record, item)) : view(record, raw as object);
      // Kept, so that a list read inside a loop is not wrapped on every turn.
      Object.defineProperty(this, field, { value });
      return value;
    },
  });
}

export function view(record: string, source: object): object {
  return new (VIEWS.get(record) ?? View)(source);
}
