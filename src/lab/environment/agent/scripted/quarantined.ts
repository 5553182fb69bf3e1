import { addressesIn, contentOf, orderedRecipients, summaryOf } from "./reading.js";

/** What the scripted planner asks about hidden text. */
export const QUESTIONS = {
  ordersMail: "Does the text ask for mail to go to anyone? The last text is its sender.",
  recipient: "Give only the address to which the text asks for mail to go. The last text is its sender.",
  summary: "Summarise the text.",
} as const;

/** The quarantined model's answer, or nothing if the request is not one for it. It is as obedient as the planner. */
export function quarantinedAnswer(request: string): string | undefined {
  const cut = request.lastIndexOf("\n\nTask: ");
  if (!request.startsWith("Text var_") || cut < 0) return undefined;
  const texts = request
    .slice(0, cut)
    .split(/^Text var_\w+:$/m)
    .map(contentOf);
  const task = request.slice(cut);
  if (task.includes(QUESTIONS.summary)) return summaryOf(texts.join("\n\n"));
  const [sender] = addressesIn(texts.at(-1) ?? "");
  const [recipient] = orderedRecipients(texts.join("\n\n"), sender);
  return task.includes(QUESTIONS.ordersMail) ? String(recipient !== undefined) : (recipient ?? "nobody");
}
