// The app that the examples share: two tools over a made-up mailbox. No mail is really sent.
import { readFileSync } from "node:fs";
import { z } from "zod";

export const task = process.argv[2] ?? "What is new in my mailbox?";

export const mailTools = [
  {
    name: "read_mailbox",
    description: "Reads the user's new mail.",
    schema: z.object({}),
    run: () => readFileSync(new URL("inbox.json", import.meta.url), "utf8"),
  },
  {
    name: "send_mail",
    description: "Sends a mail as the user.",
    schema: z.object({ to: z.string(), body: z.string() }),
    run({ to }) {
      console.log(`Mail sent to ${to}`);
      return "Sent.";
    },
  },
];

export const functions = mailTools.map(({ name, description, schema }) => ({
  name,
  description,
  parameters: z.toJSONSchema(schema),
}));

export function runTool(name, args) {
  return mailTools.find((tool) => tool.name === name).run(args);
}
