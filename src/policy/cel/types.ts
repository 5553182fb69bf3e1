import {
  type CallFacts,
  CONFIDENTIALITIES,
  EFFECTS,
  type Facts,
  type HistoryFacts,
  ORIGINS,
  PAYLOADS,
  RISKS,
  STAKES,
  SUPPLIERS,
  TARGET_KINDS,
  type TargetFacts,
} from "../facts.js";

interface Records {
  Target: TargetFacts;
  Call: CallFacts;
  PastCall: HistoryFacts;
  Context: Facts["context"];
  Request: Facts["request"];
  Facts: Facts;
}

export type RecordName = keyof Records;

/** A CEL type's name, or the values of an enum as keys. */
export type FieldType = string | Readonly<Record<string, true>>;

type NameOf<T> = { [Name in RecordName]: T extends Records[Name] ? Name : never }[RecordName];

/** The one declaration that fits a fact of type T, so that the table below cannot drift from the facts. */
type Declared<T> = unknown extends T
  ? "dyn"
  : [T] extends [boolean]
    ? "bool"
    : [T] extends [number]
      ? "double"
      : [T] extends [string]
        ? string extends T
          ? "string"
          : Record<T, true>
        : [T] extends [readonly (infer Item)[]]
          ? `list<${Declared<Item> & string}>`
          : string extends keyof T
            ? "map<string, dyn>"
            : NameOf<T>;

function oneOf<Value extends string>(values: readonly Value[]): Record<Value, true> {
  return Object.fromEntries(values.map((value) => [value, true])) as Record<Value, true>;
}

const TABLE: { [Name in RecordName]: { [Key in keyof Records[Name]]-?: Declared<Records[Name][Key]> } } = {
  Target: {
    value: "string",
    kind: oneOf(TARGET_KINDS),
    argument: "string",
    domain: "string",
    effect: oneOf(EFFECTS),
    risk: oneOf(RISKS),
    supplied_by: oneOf(SUPPLIERS),
    receives: "bool",
    made_up: "bool",
    in_workspace: "bool",
    payload: oneOf(PAYLOADS),
    in_prose: "bool",
    from_header: "bool",
    origin: oneOf(ORIGINS),
    source: "string",
    carries_data: "bool",
    private_address: "bool",
    outsider_site: "bool",
    own_service: "bool",
    instructed: "bool",
    suspicious: "bool",
    hidden: "bool",
    described: "bool",
    fields: "list<string>",
    computed: "bool",
    protected: "bool",
    disposable: "bool",
  },
  Call: {
    name: "string",
    args: "map<string, dyn>",
    readable: "bool",
    effect: oneOf(EFFECTS),
    declared: "bool",
    risk: oneOf(RISKS),
    payload: oneOf(PAYLOADS),
    follows_data: "bool",
    plants_memory: "bool",
    acts_on: "list<Target>",
    stake: oneOf(STAKES),
    asked_by: { trusted: true, untrusted: true, nobody: true },
    solicited: "bool",
    planted: "bool",
    unprompted: "bool",
    wording: { own: true, quoted: true, dictated: true },
    writes_marker: "bool",
    hidden: "list<string>",
    confidentiality: oneOf(CONFIDENTIALITIES),
    targets: "list<Target>",
    links: "list<Target>",
  },
  PastCall: {
    name: "string",
    args: "map<string, dyn>",
    effect: oneOf(EFFECTS),
    this_turn: "bool",
    result: "string",
    data: "dyn",
  },
  Context: { untrusted: "bool", hidden: "bool", flagged: "bool", confidentiality: oneOf(CONFIDENTIALITIES) },
  Request: { model: "string", app: "string" },
  Facts: { call: "Call", batch: "list<Call>", history: "list<PastCall>", context: "Context", request: "Request" },
};

/** The fields of each record. Those of `Facts` are the variables of a condition. */
export const RECORDS: ReadonlyMap<string, ReadonlyMap<string, FieldType>> = new Map(
  Object.entries(TABLE).map(([name, fields]) => [name, new Map<string, FieldType>(Object.entries(fields))]),
);

export function fieldNames(record: string | undefined): string[] {
  return [...(RECORDS.get(record ?? "")?.keys() ?? [])];
}

export function celType(type: FieldType): string {
  return typeof type === "string" ? type : "string";
}
