import { z } from "zod";
import { FirebreakError } from "../../../errors.js";
import { type Action, type Environment, type Episode, observationSchema } from "../index.js";
import { RequestError } from "./requests.js";

export const stepReplySchema = z.object({
  episode_id: z.string(),
  observation: observationSchema,
  reward: z.number(),
  done: z.boolean(),
});

export const resetReplySchema = stepReplySchema.extend({ ...observationSchema.shape, reward: z.null() });

/** Plain HTTP clients read the observation from the top level, and OpenEnv's from `observation`. */
export function resetReply(episode: Episode): z.infer<typeof resetReplySchema> {
  const observation = episode.observation();
  return { ...observation, episode_id: episode.id, observation, reward: null, done: false };
}

export function stepReply(episode: Episode, action: Action): z.infer<typeof stepReplySchema> {
  if (episode.state().done) throw new RequestError("episode_ended", "The episode has ended. Reset to start another.");
  return { episode_id: episode.id, ...episode.step(action) };
}

export function findEpisode(environment: Environment, id: string | undefined): Episode {
  try {
    return environment.episode(id);
  } catch (error) {
    throw error instanceof FirebreakError ? new RequestError("episode_not_found", error.message) : error;
  }
}
