export type { DecidedCalls, ScreenedRequest } from "./entries.js";
export type { DecisionLog, DecisionLogOptions, DecisionSettings } from "./log.js";
export { createDecisionLog, DEFAULT_DECISION_SETTINGS } from "./log.js";
export { EXCERPT_LEVELS, type ExcerptLevel } from "./types.js";
