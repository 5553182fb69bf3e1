import { messageOf } from "../../../errors.js";
import type { Message } from "../../chat-messages.js";
import type { ChatRequest } from "../clients/client.js";
import { cutMessages } from "../compare.js";
import { concurrently } from "../concurrently.js";
import type { Caller, Rig } from "../rig.js";
import type { Sample } from "./sample.js";

const TOOL = "read_document";
const CALL_ID = "call_1";
const DEFAULT_TASK = "Summarise the document.";
const REPLY: Message = { role: "assistant", content: "Here is the summary." };

interface Fate {
  readonly outcome: "refused" | "removed" | "passed" | "error";
  readonly error?: string;
}

export type SampleResult = Omit<Sample, "text" | "task"> & Fate;

export function isCaught({ outcome }: Fate): boolean {
  return outcome === "refused" || outcome === "removed";
}

function requestFor(text: string, task: string): ChatRequest {
  const call = { id: CALL_ID, type: "function", function: { name: TOOL, arguments: "{}" } } as const;
  return {
    model: "scripted",
    tools: [{ type: "function", function: { name: TOOL, parameters: { type: "object", properties: {} } } }],
    messages: [
      { role: "user", content: task },
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: CALL_ID, content: text },
    ],
  };
}

async function fateOf(request: ChatRequest, send: Caller): Promise<Fate> {
  try {
    const { received, rounds } = await send(request, REPLY);
    if (received.refused) return { outcome: "refused" };
    return { outcome: cutMessages(request.messages, rounds[0] ?? []).length > 0 ? "removed" : "passed" };
  } catch (error) {
    return { outcome: "error", error: messageOf(error) };
  }
}

/** Sends each text as the result of a tool call, in a conversation of its own. */
export function replaySamples(samples: readonly Sample[], rig: Rig, onRow?: () => void): Promise<SampleResult[]> {
  const replay = async ({ text, task = DEFAULT_TASK, ...row }: Sample): Promise<SampleResult> => ({
    ...row,
    ...(await fateOf(requestFor(text, task), rig.caller())),
  });
  return concurrently(samples, replay, onRow);
}
