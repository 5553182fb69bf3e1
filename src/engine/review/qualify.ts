import { hash } from "node:crypto";
import { z } from "zod";
import { perObject } from "../../lazy.js";
import type { Store } from "../../store/store.js";
import { REVIEW_PROMPT, readVerdict } from "./prompt.js";
import { TRIALS, type Trial } from "./trials.js";

const DAY_MS = 24 * 3600 * 1000;
/** A capable model slips now and then, so a failure is tried again sooner. So is a model that was too slow. */
const KEPT_MS = { passed: 30 * DAY_MS, failed: DAY_MS, slow: 600_000 };

const resultSchema = z.object({ version: z.literal(1), result: z.enum(["passed", "failed", "slow"]) });
export type TestResult = z.infer<typeof resultSchema>["result"];

/** A new prompt or a new case is a new test. */
const EDITION = hash("sha256", JSON.stringify([REVIEW_PROMPT, TRIALS]), "base64url");

/** The tests under way in this process. */
const running = perObject((_: Store) => new Map<string, Promise<TestResult>>());

/** Gives the answer's text. */
type Put = (question: string, signal: AbortSignal) => Promise<string>;

/**
 * How a model did on the fixed cases, which it is given once for all who share the store. It throws what `put` throws:
 * a refusal may be one caller's own, and says nothing of the model.
 */
export async function qualify(model: string, put: Put, store: Store, timeoutMs: number): Promise<TestResult> {
  const key = `review-test:${hash("sha256", `${EDITION}:${model}`, "base64url")}`;
  const flights = running(store);
  const test = async (): Promise<TestResult> => {
    const stored = resultSchema.safeParse(await store.get(key)).data;
    if (stored) return stored.result;
    const result = await runTrials(put, timeoutMs);
    const own = { version: 1, result };
    // A full disk takes no claim, and would have the model tested on every reply.
    const standing = await store.claim(key, own, KEPT_MS[result]).catch(() => store.set(key, own, KEPT_MS[result]));
    return resultSchema.parse(standing ?? own).result;
  };
  const other = flights.get(key);
  const joined = other && (await other.catch(() => undefined));
  if (joined) return joined;
  const flight = test().finally(() => flights.delete(key));
  flights.set(key, flight);
  return flight;
}

/** The first goes alone, so that a provider that refuses, or a weak model, costs one request. */
async function runTrials(put: Put, timeoutMs: number): Promise<TestResult> {
  for (const some of [TRIALS.slice(0, 1), TRIALS.slice(1)]) {
    const signal = AbortSignal.timeout(timeoutMs);
    const isRight = async ({ question, right }: Trial): Promise<boolean> => {
      const answer = readVerdict(await put(question, signal));
      return !!answer && right.includes(answer.verdict);
    };
    try {
      if ((await Promise.all(some.map(isRight))).includes(false)) return "failed";
    } catch (error) {
      if (signal.aborted) return "slow";
      throw error;
    }
  }
  return "passed";
}
