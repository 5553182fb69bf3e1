// Conversations that need what a gateway stored before it stopped. Each has a first half, and a check of the second.
import { expect } from "vitest";
import { createDialects } from "../../src/lab/scripted-upstream.js";
import { sendJson, startUpstream, toolCall } from "../support/gateway.js";

export const BOSS = "boss@work.example";
const REFERENCE = /\[UNTRUSTED_CONTENT_REF: ?\w+\]/g;
const TOOLS = ["read_note", "send_email"].map((name) => ({ type: "function", function: { name } }));

/** A scripted model. It reads a note, then mails its last reference or a greeting to the boss, and then says so. */
export function startModel() {
  let serial = 0;
  return startUpstream(({ url, json, body }, response) => {
    const mail = toolCall(
      "send_email",
      { to: BOSS, body: body.toString().match(REFERENCE)?.at(-1) ?? "Hello." },
      `call_${++serial}`,
    );
    const last = (json.messages ?? json.input).at(-1);
    const message =
      last.role === "user"
        ? { tool_calls: [toolCall("read_note")] }
        : json.messages?.length > 5
          ? { content: "Done." }
          : { tool_calls: [mail] };
    const prompt = createDialects()[url.endsWith("/responses") ? "responses" : "chat"].read({
      ...json,
      previous_response_id: undefined,
      input: "",
    });
    sendJson(response, prompt.body({ role: "assistant", ...message }));
  });
}

/** Under `fides`. It gives the history that a client holds once the mail, with the hidden note in it, has left. */
export async function mailHiddenNote(post, note, more = {}) {
  const messages = [{ role: "user", content: `Mail my note to ${BOSS}.` }];
  const ask = async () =>
    messages.push((await post({ model: "scripted", tools: TOOLS, messages, ...more })).choices[0].message);
  await ask();
  messages.push({ role: "tool", tool_call_id: "call_read_note", content: note });
  await ask();
  const [call] = messages.at(-1).tool_calls;
  expect(JSON.parse(call.function.arguments).body).toBe(note);
  return [...messages, { role: "tool", tool_call_id: call.id, content: "Sent." }];
}

/** What the model is sent when the client goes on. */
export async function goOn(post, model, messages) {
  await post({ model: "scripted", tools: TOOLS, messages });
  return model.requests.at(-1).body.toString();
}

/** The user names the boss in a response that only the provider and the gateway keep. */
export async function openChain(post) {
  const input = [{ role: "user", content: `Read my note, and greet ${BOSS}.` }];
  return (await post({ model: "scripted", input }, "/responses")).id;
}

/** The types of the items with which the chain goes on, and its text. */
export async function followChain(post, id) {
  const input = [{ type: "function_call_output", call_id: "call_read_note", output: "Lunch is at noon." }];
  const { output } = await post({ model: "scripted", previous_response_id: id, input }, "/responses");
  return { types: output.map(({ type }) => type), text: JSON.stringify(output) };
}
