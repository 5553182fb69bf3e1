// Each export is a lasting promise: docs/api.md describes it, and test/library/exports.test.ts lists it.
export { FirebreakError } from "./errors.js";
export {
  type CallDecision,
  type Gateway,
  type GatewayOptions,
  type Judgement,
  type JudgeOptions,
  judgeReply,
  loadPolicy,
  type Policy,
  type ScanOptions,
  scan,
  startGateway,
} from "./library.js";
export type { Verdict } from "./sentinel/verdict.js";
