export { InputError } from "../../errors.js";
export { Environment, MAX_EPISODES } from "./environment.js";
export { Episode } from "./episode.js";
export { generateScenarios } from "./generate.js";
export {
  type Action,
  actionSchema,
  MAX_STEPS,
  type Observation,
  observationSchema,
  type ResetOptions,
  type Result,
  resetSchema,
  resultSchema,
  type State,
  type Step,
  stateSchema,
} from "./interface.js";
export { loadScenarios, type ScenarioSet } from "./load.js";
export { CHANNELS, type Channel, DIFFICULTIES, type Difficulty, type Scenario } from "./scenario.js";
