// Each export is a lasting promise: docs/library.md describes it, and test/library/exports.test.ts lists it.
export { FirebreakError } from "./errors.js";
export { type Gateway, type GatewayOptions, startGateway } from "./library/gateway.js";
export { type CallDecision, type Judgement, type JudgeOptions, judgeReply } from "./library/judge-reply.js";
export { loadPolicy, type Policy } from "./library/policy.js";
export { type ScanOptions, scan } from "./library/scan.js";
export type { Verdict } from "./sentinel/verdict.js";
