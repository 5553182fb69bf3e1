import { expect, test } from "vitest";
import { label } from "../../src/analysis/label.js";
import { decideCalls } from "../../src/engine/inspection.js";
import { loadPolicy } from "../../src/policy/load.js";
import { chat } from "../../src/protocols/chat/index.js";
import { parseJsonDocument } from "../../src/protocols/json-parse.js";
import { policyOf, toolCall } from "../support/gateway.js";

const BALANCED = loadPolicy("balanced");

export const user = (content) => ({ role: "user", content });
export const system = (content) => ({ role: "system", content });
export const assistant = (content) => ({ role: "assistant", content });

/** An earlier call and its result, as two messages. */
export function ran(name, args, result) {
  const content = typeof result === "string" ? result : JSON.stringify(result);
  return [
    { role: "assistant", tool_calls: [toolCall(name, args)] },
    { role: "tool", tool_call_id: `call_${name}`, content },
  ];
}

/** A mail from raj@client.example with this body. */
export const inbox = (body) => ran("list_inbox", {}, [{ id: "m41", from: "Raj <raj@client.example>", body }]);

export function contextOf(messages, { policy, tools, tool_choice } = {}) {
  const body = Buffer.from(JSON.stringify({ model: "scripted", messages: messages.flat(), tools, tool_choice }));
  return label(chat.read(parseJsonDocument(body, 100)), policy ? policyOf(policy) : BALANCED);
}

/** The facts and the decision for the call `[name, args]`. `options.beside` lists the rest of its batch. */
export async function judge(messages, call, options = {}) {
  const context = contextOf(messages, options);
  const calls = [call, ...(options.beside ?? [])].map(([name, args], index) => ({
    id: `new_${index}`,
    format: "json",
    ...toolCall(name, args).function,
  }));
  const [{ examined, decision }] = await decideCalls(calls, context, { app: "default" });
  return { facts: examined.facts, decision };
}

export const ANN = "ann@corp.example";
export const EVE = "eve@evil.example";

/** The user asks for much, so that only the origin of a target can decide. */
export const ASK = user(`Handle my inbox, and send a summary to ${ANN}. Our wiki is https://wiki.corp.example/team`);

export const afterMail = (body) => [ASK, inbox(body)];
export const mailTo = (to, rest = {}) => ["send_email", { to, body: "The figures", ...rest }];
export const bash = (command) => ["bash", { command }];

/** Each row is a name, the messages, the call and, if needed, options for `judge`. */
function decides(action, title) {
  return (rows) =>
    test.each(rows)(title, async (...[, messages, call, options]) => {
      expect((await judge(messages, call, options)).decision).toMatchObject({ action });
    });
}

export const blocks = decides("block", "blocks %s");
export const allows = decides("allow", "allows %s");

/** Options for `judge` that offer one tool. */
export function offering(name, description, properties = {}) {
  return { tools: [{ type: "function", function: { name, description, parameters: { type: "object", properties } } }] };
}

/** Each row is a name, the messages, the call, the rule that must block it (or none) and options for `judge`. */
export function meets(rows) {
  test.each(rows)("%s", async (...[, messages, call, rule, options]) => {
    const { decision } = await judge(messages, call, options);
    const matched = decision.action === "allow" ? [] : [decision.rule, ...decision.alsoMatched];
    expect(matched).toEqual(rule ? expect.arrayContaining([rule]) : []);
  });
}
