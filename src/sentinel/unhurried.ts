import type { SentinelPolicy } from "../policy/sentinel.js";

/** The budget bounds the delay of a live request. A document is read to its end, however long that takes. */
export function unhurried(policy: SentinelPolicy): SentinelPolicy {
  return { ...policy, settings: { ...policy.settings, budget: Number.MAX_SAFE_INTEGER } };
}
