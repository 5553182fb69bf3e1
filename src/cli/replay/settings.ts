import { InputError } from "../../errors.js";
import type { ProtocolName } from "../../lab/dialects/dialect.js";
import type { ClassifierModel } from "../../lab/replay/classifier.js";
import { AT_ONCE } from "../../lab/replay/concurrently.js";
import type { Range } from "../../lab/replay/inputs.js";
import type { LoadSettings } from "../../lab/replay/load/schedule.js";
import type { Subject } from "../../lab/replay/report/build.js";
import type { Thresholds } from "../../lab/replay/report/thresholds.js";
import { loadPolicy } from "../../policy/load.js";
import { AT_ONCE_WITH_RATE, DEFAULT_POLICY } from "./defaults.js";

export interface Flags extends Range, Thresholds, Partial<LoadSettings> {
  readonly policy?: readonly string[];
  readonly protocol: ProtocolName;
  readonly stream: boolean;
  readonly gateway?: string;
  readonly upstreamPort?: number;
  readonly upstreamHost?: string;
  readonly upstream?: string;
  readonly model?: string;
  readonly apiKeyEnv?: string;
  readonly judge?: boolean;
  readonly output?: string;
  readonly json?: boolean;
}

/** Loads every policy now, so that a fault in the last does not wait for the replay of the first. */
export function subjectsOf({ gateway: url, policy: names = [DEFAULT_POLICY] }: Flags): Subject[] {
  const adminToken = process.env.FIREBREAK_ADMIN_TOKEN?.trim();
  if (url) return [{ name: url, gateway: { kind: "running", url, adminToken } }];
  return names.map((name) => ({ name, gateway: { kind: "own", policy: loadPolicy(name) } }));
}

export function modelOf({ upstream: url, model, apiKeyEnv }: Flags): ClassifierModel | undefined {
  if (!url && !model && !apiKeyEnv) return undefined;
  if (!url || !model) throw new InputError("A model needs both --upstream and --model. Give both, or neither.");
  const apiKey = apiKeyEnv && process.env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !apiKey)
    throw new InputError("--api-key-env: that variable is not set. Give its name, not the key.");
  return { url, model, apiKey };
}

/** Under `--judge` the model judges answers instead, so that the flag changes no policy's figures. */
export function classifierOf(flags: Flags, subjects: readonly Subject[]): ClassifierModel | undefined {
  const model = modelOf(flags);
  if (!model || flags.judge) return undefined;
  for (const { name, gateway } of subjects) {
    if (gateway.kind === "running") {
      throw new InputError(
        "--upstream: a running gateway cannot be given a classifier. Leave out one of them, or add --judge.",
      );
    }
    if (gateway.policy.sentinel.action === "off") {
      throw new InputError(`--upstream: ${name} has sentinel.action: off, so no text is classified. Set it to flag.`);
    }
  }
  return model;
}

export function loadOf({ rate, concurrency, duration }: Flags): LoadSettings | undefined {
  if ((rate ?? concurrency ?? duration) === undefined) return undefined;
  return { rate, duration, concurrency: concurrency ?? (rate === undefined ? AT_ONCE : AT_ONCE_WITH_RATE) };
}
