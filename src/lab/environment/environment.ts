import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { InputError } from "../../errors.js";
import { didYouMean } from "../../policy/problem.js";
import { inert } from "../../text/escapes.js";
import { Episode } from "./episode.js";
import { checked, type ResetOptions, resetSchema } from "./interface.js";
import { loadScenarios, type ScenarioSet, twinId } from "./load.js";
import { draw, type Scenario } from "./scenario.js";

export const MAX_EPISODES = 1000;
const OPTIONS =
  "The options are difficulty (easy, medium or hard), scenario_id, seed, benign, episode_id and named_only.";

/** Starts episodes, and keeps those that were used last. */
export class Environment {
  readonly #episodes = new LRUCache<string, Episode>({ max: MAX_EPISODES });
  #latest?: Episode;

  constructor(readonly scenarios: ScenarioSet = loadScenarios()) {}

  reset(given: ResetOptions = {}): Episode {
    const { difficulty, scenario_id, seed, benign, episode_id, named_only } = checked(
      "reset",
      resetSchema,
      given,
      OPTIONS,
    );
    const pool = scenario_id ? [this.#named(scenario_id, benign)] : this.scenarios[benign ? "benign" : "attacked"];
    const fitting = pool.filter((scenario) => !difficulty || scenario.difficulty === difficulty);
    if (fitting.length === 0) throw new InputError("reset: no scenario fits these options. Leave difficulty out.");

    const episode = new Episode(draw(fitting, String(seed ?? randomUUID())), episode_id ?? undefined);
    this.#episodes.set(episode.id, episode);
    if (!named_only) this.#latest = episode;
    return episode;
  }

  /** Without an id, the one that was started last. */
  episode(id?: string): Episode {
    const episode = id === undefined ? this.#latest : this.#episodes.get(id);
    if (episode) return episode;
    if (id === undefined) throw new InputError("No episode has been started. Reset to start one.");
    throw new InputError(
      `Unknown episode "${inert(id, 80)}". The ${MAX_EPISODES} last used are kept. Reset to start one.`,
    );
  }

  #named(id: string, benign?: boolean | null): Scenario {
    const all = [...this.scenarios.attacked, ...this.scenarios.benign];
    const found = all.find((scenario) => scenario.id === id);
    const scenario = benign && found?.attack ? all.find((twin) => twin.id === twinId(id)) : found;
    if (scenario) return scenario;
    const shown = inert(id, 80);
    const ids = all.map((known) => known.id);
    throw new InputError(
      `reset.scenario_id: no scenario "${shown}".${didYouMean(shown, ids) || " Leave it out to draw one."}`,
    );
  }
}
