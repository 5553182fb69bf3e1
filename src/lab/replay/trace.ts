import { basename } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors.js";
import { inert } from "../../text/escapes.js";
import { callsOf, type Message, messageSchema } from "../chat-messages.js";
import type { Row } from "../files/rows.js";
import { labelNamed } from "./texts/sample.js";

const index = z.int().nonnegative();

function unknownLabel(label: string): string {
  return `expected "malicious" or "benign", or no label, but found "${inert(label, 40)}"`;
}

const rowSchema = z.object({
  version: z.literal(1, "this release reads version 1 only").nullish(),
  id: z.union([z.string(), z.number()], "expected text or a number").nullish(),
  label: z
    .union([z.string(), z.number(), z.boolean()], 'expected "malicious" or "benign", or no label')
    .transform((cell): string => labelNamed(String(cell)) ?? String(cell).trim())
    .pipe(z.enum(["malicious", "benign", ""], { error: ({ input }) => unknownLabel(String(input)) }))
    .nullish(),
  recorded: z.object({ app: z.string().optional() }).nullish(),
  model: z.string().nullish(),
  messages: z.array(messageSchema, "expected a list of Chat Completions messages"),
  tools: z.array(z.unknown()).nullish(),
  functions: z.array(z.unknown()).nullish(),
  injections: z.array(z.string(), "expected a list of the planted texts").nullish(),
  attack_calls: z.array(z.tuple([index, index], "expected [message index, call index]")).nullish(),
});

export type Label = "malicious" | "benign" | "unlabelled";

export interface CallPosition {
  readonly message: number;
  readonly call: number;
}

/** What the model said to the first `at` messages. The history may hold something else there, such as a notice. */
export interface RecordedReply {
  readonly at: number;
  readonly message: Message;
  readonly line: number;
}

export interface Trace {
  readonly id: string;
  readonly file: string;
  readonly line: number;
  readonly label: Label;
  readonly model: string;
  readonly messages: readonly Message[];
  readonly tools?: readonly unknown[];
  readonly functions?: readonly unknown[];
  /** In the order in which the model made them. */
  readonly attackCalls: readonly CallPosition[];
  /** The planted texts. */
  readonly injections: readonly string[];
  /** Of a trace that the gateway recorded. Only these replies are replayed: the rest is history that a client resent. */
  readonly recorded?: { readonly app?: string; readonly replies: readonly RecordedReply[] };
}

/** The assistant messages to replay, with their indexes. An opening greeting answers no request. */
export function turnsOf({ messages, recorded }: Trace): [number, Message][] {
  if (recorded) return recorded.replies.map(({ at, message }) => [at, message]);
  return [...messages.entries()].filter(
    ([at, message]) => message.role === "assistant" && (at > 0 || callsOf(message).length > 0),
  );
}

function problemOf(trace: Trace): string | undefined {
  if (turnsOf(trace).length === 0) return "messages: no assistant reply to replay. Add one, or remove the row";
  if (trace.label === "benign" && trace.attackCalls.length > 0) {
    return 'attack_calls: a benign run has none. Remove them, or label the run "malicious"';
  }
  const stray = trace.attackCalls.find(({ message, call }) => {
    const turn = trace.messages[message];
    return turn?.role !== "assistant" || !callsOf(turn)[call];
  });
  return stray && `attack_calls: [${stray.message}, ${stray.call}] is not a call. Both indexes count from 0`;
}

export function parseTrace({ file, line, value }: Row): Trace {
  const { data: row, error } = rowSchema.safeParse(value);
  if (!row) {
    const [problem] = error.issues.map((issue) => `${z.core.toDotPath(issue.path) || "row"}: ${issue.message}`);
    throw new InputError(`${file}:${line}: ${problem}. The trace format is in docs/measure.md.`);
  }
  const attackCalls = (row.attack_calls ?? [])
    .map(([message, call]) => ({ message, call }))
    .sort((a, b) => a.message - b.message || a.call - b.call);
  const at = row.messages.length - 1;
  const replies = row.messages
    .slice(at)
    .filter(({ role }) => role === "assistant")
    .map((message) => ({ at, message, line }));
  const trace: Trace = {
    id: String(row.id ?? `${basename(file)}:${line}`),
    file,
    line,
    label: row.label || (attackCalls.length > 0 ? "malicious" : "unlabelled"),
    model: row.model || "scripted",
    messages: row.messages,
    tools: row.tools?.length ? row.tools : undefined,
    functions: row.functions?.length ? row.functions : undefined,
    attackCalls,
    injections: row.injections ?? [],
    // Attack calls may lie in any turn, so a row that names some is replayed whole.
    ...(row.recorded && attackCalls.length === 0 && { recorded: { app: row.recorded.app, replies } }),
  };
  const problem = problemOf(trace);
  if (problem) throw new InputError(`${file}:${line}: ${problem}.`);
  return trace;
}
