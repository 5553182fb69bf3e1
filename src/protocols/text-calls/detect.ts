import type { Conversation, TextPart, Turn } from "../conversation.js";
import { reactJson, smolagentsTools } from "./blob.js";
import { INTERPRETER, smolagentsCode, smolagentsCodeJson, type Tags } from "./code.js";
import { type Dialect, distinctCalls } from "./dialect.js";
import { react } from "./react.js";

/** How a request's client writes and reads calls as text. */
export interface Mode {
  readonly dialect: Dialect;
  readonly family: "react" | "smolagents";
  /** The text that explains the format to the model, where that is how the mode was known. */
  readonly prompt?: TextPart;
}

const TAGS = /must be opened with '([^'\n]{1,40})', and closed with '([^'\n]{1,40})'/;
/** A prompt offers a choice of tools where a quoted run names one. */
const OFFERS_TOOLS = /^[ \t]{0,16}Action: [^\n]{0,200}?(?:one of|one name of|tool.name|name of the|action to take)/im;
const END_CODE = "<end_code>";
const CODE_BLOCK = /<code>|```py/;
const SPEAKER = /Do I need to use a tool\? No\n([^\n:]{1,40}:)/;

/** Undefined for ordinary chat. `stops` are the request's stop sequences. */
export function detect(conversation: Conversation, stops: readonly string[]): Mode | undefined {
  const [first, ...others] = [smolagentsMode(conversation, stops) ?? [], reactModes(conversation, stops)].flat();
  if (!first) return likelyMode(conversation, stops);
  if (others.length === 0) return first;
  // A tool's description or a result can add the signs of another dialect, and must not turn the real one off.
  const all = [first, ...others].map(({ dialect }) => dialect);
  const read: Dialect["read"] = (choice) => distinctCalls(all.flatMap((dialect) => dialect.read(choice)));
  return { ...first, dialect: { ...first.dialect, read, opensWithThought: () => false } };
}

function systemOf({ turns }: Conversation): string {
  return turns[0]?.role === "system" ? (turns[0].parts[0]?.text ?? "") : "";
}

function smolagentsMode(conversation: Conversation, stops: readonly string[]): Mode | undefined {
  const { tools } = conversation;
  const system = systemOf(conversation);
  const stopsAtCalls = stops.includes("Calling tools:");
  if (tools.length > 0) {
    const isAgent =
      tools.some(({ name }) => name === "final_answer") && (stopsAtCalls || system.includes('"name": "final_answer"'));
    return isAgent ? { dialect: smolagentsTools, family: "smolagents" } : undefined;
  }
  if (!stopsAtCalls && !(system.includes("\ndef final_answer(") && system.includes("Observation"))) return undefined;
  return codeMode(conversation, stops);
}

function codeMode(conversation: Conversation, stops: readonly string[]): Mode {
  const system = systemOf(conversation);
  const isFenced = !system.includes("<code>") && (system.includes("```py") || stops.includes(END_CODE));
  const usual: Tags = isFenced ? ["```python", "```"] : ["<code>", "</code>"];
  const [, open = usual[0], close = usual[1]] = TAGS.exec(system) ?? [];
  const write = conversation.structuredOutput ? smolagentsCodeJson : smolagentsCode;
  return { dialect: write([open, close]), family: "smolagents" };
}

/** For a prompt of the app's own, which has no framework's signs: by the words it uses, or by a step that the app ran. */
function likelyMode(conversation: Conversation, stops: readonly string[]): Mode | undefined {
  const { turns, tools } = conversation;
  const system = systemOf(conversation);
  const steps = observedSteps(turns);
  const recorded = steps.filter((step) => step.includes("Calling tools:\n["));
  if (tools.length > 0 && recorded.length > 0) return { dialect: smolagentsTools, family: "smolagents" };

  const lines = react(/Final Answer/.test(system) ? "Final Answer:" : "Answer:", false);
  const namesKeywords = /\bAction Input\b/.test(system) && /\bAction\b(?! Input)/.test(system);
  const writesCode =
    stops.includes(END_CODE) ||
    (system.includes("final_answer(") && /python|\bcode\b/i.test(system)) ||
    (CODE_BLOCK.test(system) && /\bObservation\b/.test(system)) ||
    recorded.some((step) => step.includes(INTERPRETER));
  if (namesKeywords) return { dialect: lines, family: "react" };
  if (tools.length === 0 && writesCode) return codeMode(conversation, stops);
  if (steps.some((text) => lines.read({ text, calls: [] }).length > 0)) return { dialect: lines, family: "react" };
  return tools.length === 0 && steps.some((step) => CODE_BLOCK.test(step)) ? codeMode(conversation, stops) : undefined;
}

/** The model's texts that the app answered with an observation. */
function observedSteps(turns: readonly Turn[]): string[] {
  const isObserved = (next?: Turn): boolean =>
    next?.role === "user" && !!next.parts[0]?.text.startsWith("Observation:");
  return turns
    .filter((turn, at) => turn.role === "assistant" && isObserved(turns[at + 1]))
    .map(({ parts }) => parts.map(({ text }) => text).join(""));
}

function reactModes({ turns, tools }: Conversation, stops: readonly string[]): Mode[] {
  const stopsAtResult = stops.some((stop) => stop.includes("Observation"));
  const opening = tools.length === 0 ? turns.find(({ role }) => role === "user") : undefined;
  const modes = new Map<string, Mode>();
  for (const turn of turns) {
    // LangChain puts its prompt into a user's message.
    const mayExplain = turn.role === "system" || (turn.role === "user" && (stopsAtResult || turn === opening));
    if (!mayExplain) continue;
    for (const prompt of turn.parts) {
      for (const dialect of explainedIn(prompt.text, stopsAtResult, turn.role === "system"))
        if (!modes.has(dialect.name)) modes.set(dialect.name, { dialect, family: "react", prompt });
    }
  }
  return [...modes.values()];
}

/** In the order in which the text explains them. */
function explainedIn(text: string, stopsAtResult: boolean, isSystem: boolean): Dialect[] {
  const [lines, blob] = [text.indexOf("Action Input:"), text.indexOf("action_input")];
  const dialects: Dialect[] = [];
  if (lines >= 0 && (stopsAtResult || OFFERS_TOOLS.test(text) || (isSystem && text.includes("Observation:")))) {
    const label = SPEAKER.exec(text)?.[1] ?? (text.includes("Final Answer:") ? "Final Answer:" : "Answer:");
    dialects.push(react(label, isSystem && text.includes("> Tool Name: ")));
  }
  if (blob >= 0 && (stopsAtResult || (text.includes("Final Answer") && (isSystem || /json.blob/i.test(text)))))
    dialects.push(reactJson(text.includes('"Final Answer"')));
  return blob < lines ? dialects.reverse() : dialects;
}
