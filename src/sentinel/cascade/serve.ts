import { messageOf } from "../../errors.js";
import { scanText } from "./scan-text.js";
import type { Models, WorkerReply, WorkerRequest } from "./types.js";

/** Answers the parent's jobs until the parent goes. `load` runs once for each strong model. */
export function serve(load: (model: string | undefined) => Promise<Models>): void {
  const loaded = new Map<string | undefined, Promise<Models>>();

  function modelsFor(name: string | undefined): Promise<Models> {
    const models =
      loaded.get(name) ??
      load(name).catch((error: unknown) => {
        loaded.delete(name);
        throw error;
      });
    loaded.set(name, models);
    return models;
  }

  async function answer({ id, job }: WorkerRequest): Promise<WorkerReply> {
    try {
      return { id, outcome: await scanText(job, await modelsFor(job.settings.model)) };
    } catch (error) {
      return { id, error: messageOf(error) };
    }
  }

  const leave = (): never => process.exit();
  process.on("message", async (request: WorkerRequest) => {
    process.send?.(await answer(request), (error: Error | null) => error && leave());
  });
  process.on("disconnect", leave);
  // These reach the whole process group, and the parent still has requests to finish.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
}
