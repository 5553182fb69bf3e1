import { type Call, callsOf, messageSchema, textOf } from "../../chat-messages.js";
import type { Client, Said } from "./client.js";

interface Completion {
  readonly choices?: readonly { readonly message?: unknown }[];
}

interface Fragment {
  readonly name?: string;
  readonly arguments?: string;
  readonly input?: string;
}

/** The package's types lack custom calls in a stream. */
interface Chunk {
  readonly choices: readonly {
    readonly finish_reason: string | null;
    readonly delta?: {
      readonly content?: string | null;
      readonly function_call?: Fragment;
      readonly tool_calls?: readonly { index: number; function?: Fragment; custom?: Fragment }[];
    };
  }[];
}

function read({ choices }: Completion): Said {
  const { data: message } = messageSchema.safeParse(choices?.[0]?.message);
  if (!message) throw new Error("the reply holds no message");
  return { text: textOf(message), calls: callsOf(message) };
}

function assemble(chunks: readonly Chunk[]): Said {
  const choices = chunks.flatMap((chunk) => chunk.choices);
  if (!choices.some((choice) => choice.finish_reason)) throw new Error("the stream ended with no finish reason");
  const calls = new Map<number | "legacy", Call>();
  const append = (key: number | "legacy", piece: Fragment = {}): void => {
    const { name = "", input = "" } = calls.get(key) ?? {};
    calls.set(key, { name: name + (piece.name ?? ""), input: input + (piece.arguments ?? piece.input ?? "") });
  };
  for (const { delta = {} } of choices) {
    if (delta.function_call) append("legacy", delta.function_call);
    for (const call of delta.tool_calls ?? []) append(call.index, call.function ?? call.custom);
  }
  return { text: choices.map(({ delta }) => delta?.content ?? "").join(""), calls: [...calls.values()] };
}

export const chatClient: Client<Completion, Chunk> = { body: (request) => request, read, assemble };
