import { hash, randomInt } from "node:crypto";
import { z } from "zod";
import type { Context } from "../analysis/label.js";
import { CODE, CODE_ALPHABET, NOTICE_OPENING } from "../analysis/notice-marks.js";
import { userWords } from "../analysis/user-words.js";
import { lastInput, yesIn } from "../analysis/user-yes.js";
import { type Grant, grantOf, grantSchema } from "../gate/consent.js";
import { OBJECTION, withholds } from "../gate/decision.js";
import { type Notice, writeNotice } from "../gate/notice.js";
import type { Store } from "../store/store.js";
import type { Exchange } from "./exchange.js";
import type { Decided } from "./inspection.js";

/** People answer after a weekend. */
const KEPT_MS = 7 * 24 * 3600 * 1000;

/** What a notice asked the user. It holds no text of the conversation. */
const offerSchema = z.object({
  version: z.literal(1),
  /** The print of the notice. */
  notice: z.string(),
  /** The prints of the result or message just before it, and of the user's last message. */
  after: z.array(z.string()),
  grants: z.array(grantSchema),
});

/** A reply's calls, with the user's yes on those that it covers. */
interface Confirmed {
  readonly reply: readonly (readonly Decided[])[];
  /** The yes is used up, unless it is given back because the reply did not leave. */
  giveBack(): Promise<void>;
}

/** The questions that one caller's users were asked in notices, and their answers. */
export class Consent {
  constructor(
    private readonly store: Store,
    private readonly exchange: Exchange,
  ) {}

  /** The text of a notice. It asks for a yes only if the gateway will know the answer. */
  async write(notice: Notice, context?: Context): Promise<string> {
    const grants = notice.blocked.flatMap(({ grant }) => grant ?? []);
    if (grants.length === 0 || !context) return writeNotice(notice);
    const code = `FB-${Array.from({ length: 6 }, () => CODE_ALPHABET[randomInt(CODE_ALPHABET.length)]).join("")}`;
    const text = writeNotice(notice, code);
    // Some apps keep no results in their history.
    const inputs = [lastInput(context, context.conversation.turns.length), [...userWords(context).keys()].at(-1) ?? -1];
    const after = inputs.map((position) => inputPrint(context, position));
    const offer = { version: 1, notice: print(text), after, grants };
    const saved = await this.store
      .set(this.#key(code), offer, KEPT_MS)
      .then(() => true, this.exchange.trace.withoutStore);
    return saved ? text : writeNotice(notice);
  }

  /** Nothing unless the user's latest message says yes to a notice of ours, and the reply has a call of that notice. */
  async confirm(reply: Confirmed["reply"], context: Context): Promise<Confirmed | undefined> {
    const { id, withoutStore } = this.exchange.trace;
    const isOpen = ({ fateIf }: Decided): boolean => withholds(fateIf(OBJECTION));
    if (!reply.some((calls) => calls.some(isOpen))) return undefined;
    const grants = await this.#grants(context).catch(withoutStore);
    if (!grants) return undefined;

    const used = new Set<string>();
    const confirmAll = async (calls: readonly Decided[]): Promise<Decided[]> => {
      // The app runs one choice, so each may use the same yes.
      const left = new Map(grants);
      const confirmed = [...calls];
      for (const [index, call] of calls.entries()) {
        const wanted = call.examined && isOpen(call) ? grantOf(call.examined, []) : undefined;
        for (const [key, grant] of wanted ? left : []) {
          if (!wanted || !covers(grant, wanted)) continue;
          left.delete(key);
          if ((await this.store.claim(key, id, KEPT_MS).catch(withoutStore)) !== id) continue;
          used.add(key);
          confirmed[index] = call.given({ yes: grant.rules });
          break;
        }
      }
      return confirmed;
    };
    return {
      reply: await Promise.all(reply.map(confirmAll)),
      giveBack: async () => void (await Promise.all([...used].map((key) => this.store.take(key).catch(withoutStore)))),
    };
  }

  /** By the key that marks one as used. */
  async #grants(context: Context): Promise<Map<string, Grant> | undefined> {
    const yes = yesIn(context);
    if (!yes) return undefined;
    // A model could put a question of its own after a copy of a notice, so the notice must be the last thing said.
    const notice = yes.shown.slice(Math.max(0, yes.shown.lastIndexOf(NOTICE_OPENING)));
    const code = yes.code ?? CODE.exec(notice.slice(-100))?.[0];
    if (!code) return undefined;
    const offer = offerSchema.safeParse(await this.store.get(this.#key(code))).data;
    // An app's users share its key, and one of them could plant a notice of their own for another.
    const follows = inputsAt(context, yes.after).some((position) =>
      offer?.after.includes(inputPrint(context, position)),
    );
    if (!offer || !follows || !(yes.code || offer.notice === print(notice))) return undefined;
    return new Map(offer.grants.map((grant, index) => [`${this.#key(code)}:${index}`, grant]));
  }

  #key(code: string): string {
    return `yes:${this.store.digest(`${this.exchange.caller}:${code}`)}`;
  }
}

/** A call with fewer targets does less, but one with none is another call. */
function covers(grant: Grant, wanted: Grant): boolean {
  const isSubset = wanted.targets.every((each) => grant.targets.includes(each));
  return grant.tool === wanted.tool && isSubset && wanted.targets.length > 0 === grant.targets.length > 0;
}

/** The same when a client trims a text, or renders its Markdown. */
function print(text: string): string {
  return hash("sha256", text.replace(/[\s`*_\\]+/g, ""), "base64url");
}

/** A ReAct client joins a finished run into one text, where its last result may no longer be told from the others. */
function inputsAt(context: Context, position: number): number[] {
  if (context.conversation.textCalls !== "react") return [position];
  return [position, [...userWords(context).keys()].findLast((at) => at <= position) ?? position];
}

/** Of a result's start alone, since clients append notes to the last one and drop them later. */
function inputPrint(context: Context, position: number): string {
  const turn = context.conversation.turns[position];
  if (turn?.role !== "tool") return print(`user:${userWords(context).get(position)}`);
  return print(`${turn.call?.id}:${turn.parts[0]?.text.split("<system-reminder>", 1)[0]?.trim().slice(0, 1000)}`);
}
