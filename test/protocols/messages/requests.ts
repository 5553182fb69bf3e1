import { parseJsonDocument } from "../../../src/protocols/json-parse.js";
import { messages } from "../../../src/protocols/messages/index.js";
import { ASK } from "./wire.js";

export const CACHE = { cache_control: { type: "ephemeral" } };
export const user = (...content) => ({ role: "user", content });
export const assistant = (...content) => ({ role: "assistant", content });
export const tool = (name, more) => ({ name, description: `Runs ${name}.`, input_schema: { title: "Input" }, ...more });
export const documentOf = (source, more) => ({ type: "document", source, ...more });

export function parse(fields) {
  return parseJsonDocument(
    Buffer.from(typeof fields === "string" ? fields : JSON.stringify({ ...ASK, ...fields })),
    64,
  );
}
export const read = (fields) => messages.read(parse(fields));
export const outline = ({ turns }) =>
  turns.map(({ role, call, parts }) => [role, call?.name, ...parts.map((part) => part.text)]);

export function edited(fields, editsOf) {
  const body = parse(fields);
  return JSON.parse(Buffer.from(messages.apply(body, editsOf(messages.read(body)))).toString());
}
