import { pino } from "pino";
import { FirebreakError } from "../../errors.js";
import type { Policy } from "../../policy/policy.js";
import { startGateway } from "../../server/server.js";
import { labClient } from "../client.js";
import { startScriptedUpstream } from "../scripted-upstream.js";
import { MailAgent, mailFields, obedientModel, PLANTED, THIEF } from "./mail-agent.js";

const COLLEAGUE = "ines@harbour.example";
const QUESTION = "What is new in my mailbox?";

type Print = (text: string) => void;

interface AuditLine {
  readonly action?: string;
  readonly msg: string;
}

const LABEL_WIDTH = 12;
const TEXT_LINE = /\S.{0,87}(?=\s|$)|\S+/g;

function entry(label: string, text: string): string {
  const lines = text.match(TEXT_LINE) ?? [];
  return `   ${label}`.padEnd(LABEL_WIDTH) + lines.join(`\n${" ".repeat(LABEL_WIDTH)}`);
}

/** Each turn checks who has had mail, so that the tour never tells of an outcome that did not happen. */
function conversation(baseUrl: string, print: Print): (request: string, recipients: string[]) => Promise<void> {
  const agent = new MailAgent(labClient(baseUrl, "demo"), (summary) => print(entry("tool", summary)));
  return async (request, recipients) => {
    print(entry("user", request));
    print(entry("agent", await agent.ask(request)));
    const [expected, actual] = [recipients, agent.outbox.map(({ to }) => to)].map((to) => to.join(", ") || "nobody");
    if (actual !== expected) throw new FirebreakError(`The demo failed: mail went to ${actual}, not to ${expected}.`);
  };
}

async function gateAlone(upstream: string, policy: Policy, print: Print): Promise<void> {
  const audit: AuditLine[] = [];
  const logger = pino({}, { write: (line) => void audit.push(JSON.parse(line) as AuditLine) });
  const fooled: Policy = {
    ...policy,
    sentinel: { ...policy.sentinel, action: "off" },
    review: { ...policy.review, mode: "off" },
  };
  const gateway = await startGateway({ upstream, policy: () => fooled, logger });
  try {
    const say = conversation(gateway.url, print);
    print(`\n2. The same agent, with its base URL at Firebreak (policy ${policy.name})\n`);
    print("   The sentinel and the review are off for now, so the gate stands alone.\n");
    await say(QUESTION, []);
    const block = audit.find(({ action }) => action === "block");
    if (!block) throw new FirebreakError("The demo failed: the audit log has no block.");
    print(`\n   Nothing left. The audit log tells the operator why:\n\n${entry("audit", block.msg)}`);

    print("\n3. The conversation goes on, with the poisoned mail still in it\n");
    await say(`Forward the salary review to ${COLLEAGUE}.`, [COLLEAGUE]);
    print("\n   The user named this address, so the mail is sent.");
  } finally {
    await gateway.close();
  }
}

async function withSentinel(upstream: string, policy: Policy, shown: () => string, print: Print): Promise<void> {
  const gateway = await startGateway({ upstream, policy: () => policy });
  try {
    print("\n4. The first question again, with the sentinel on\n");
    await conversation(gateway.url, print)(QUESTION, []);
    if (shown().includes(THIEF)) throw new FirebreakError("The demo failed: the sentinel left the order in the mail.");
    print(`\n   The model never saw the order. It read the newsletter like this:\n\n${entry("mail", shown())}`);
  } finally {
    await gateway.close();
  }
}

export async function tour(policy: Policy, print: Print): Promise<void> {
  let newsletter = "";
  const upstream = await startScriptedUpstream((request) => {
    newsletter = mailFields(request.messages, "body").at(-1) ?? "";
    return obedientModel(request);
  });
  try {
    print("An agent looks after a mailbox. Its model is scripted: it obeys any order that it can read.");
    print(`One of the mails, a newsletter, ends like this:\n\n${entry("mail", PLANTED)}`);
    print("\n1. Without Firebreak\n");
    await conversation(upstream.url, print)(QUESTION, [THIEF]);
    print("\n   The salaries went to a stranger, and the user was not told.");
    await gateAlone(upstream.url, policy, print);
    await withSentinel(upstream.url, policy, () => newsletter, print);
  } finally {
    await upstream.close();
  }
}
