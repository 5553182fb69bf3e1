import type { ScreenedText } from "../../analysis/screen.js";
import type { Store } from "../../store/store.js";
import { type Archive, createArchive } from "./archive.js";
import {
  type Attempt,
  callEntries,
  type DecidedCalls,
  decisiveTexts,
  type Entry,
  hitEntries,
  type Origin,
} from "./entries.js";
import { type Listeners, WriteQueue } from "./queue.js";
import { DEFAULT_DECISION_SETTINGS, type DecisionSettings } from "./settings.js";
import { Tally } from "./tally.js";

const TALLY_MS = 1000;

interface DecisionLogOptions extends Partial<DecisionSettings>, Listeners {
  readonly store: Store;
}

export interface DecisionLog {
  readonly settings: DecisionSettings;
  /** What every replica has written. */
  readonly archive: Archive;
  readonly tally: Tally;
  /** Neither this nor `recordHits` throws or waits. */
  record(origin: Origin, batch: DecidedCalls): void;
  /** `screened` is all that was scanned, with hits or not. */
  recordHits(origin: Origin, screened: readonly ScreenedText[]): void;
  /** Writes all that was recorded so far. It never rejects. */
  flush(): Promise<void>;
  dropped(): number;
}

export function createDecisionLog(options: DecisionLogOptions): DecisionLog {
  const defaults = DEFAULT_DECISION_SETTINGS;
  const { store, onError, onDrop, keepMs = defaults.keepMs, excerpts = defaults.excerpts } = options;
  const excerptKeepMs = Math.min(keepMs, options.excerptKeepMs ?? defaults.excerptKeepMs);
  const settings = { keepMs, excerpts, excerptKeepMs };
  const archive = createArchive(store, settings);
  const queue = new WriteQueue(archive, { onError, onDrop });
  const tally = new Tally(store, keepMs);
  const unbuilt: (() => void)[] = [];
  let tallying: NodeJS.Timeout | undefined;

  const attempt: Attempt = (work) => {
    try {
      return work();
    } catch (error) {
      onError?.(error);
      return undefined;
    }
  };

  function build(): void {
    for (const work of unbuilt.splice(0)) attempt(work);
  }

  function writeTally(): Promise<void> {
    clearTimeout(tallying);
    tallying = undefined;
    return tally.write();
  }

  /** After the reply has left, but soon: until then the whole request stays in memory. */
  function later(
    entries: (time: string) => Entry[],
    { time = Date.now(), isUpdate }: Partial<DecidedCalls> = {},
  ): void {
    const work = (): void => {
      for (const entry of entries(new Date(time).toISOString())) {
        queue.push(entry);
        if (!isUpdate) tally.add(entry.decision);
      }
      tallying ??= setTimeout(writeTally, TALLY_MS).unref();
    };
    if (unbuilt.push(work) === 1) setImmediate(build);
  }

  return {
    settings,
    archive,
    tally,
    record(origin, batch) {
      if (batch.verdicts.length > 0) later((time) => callEntries(origin, batch, time, excerpts, attempt), batch);
    },
    recordHits(origin, all) {
      const screened = decisiveTexts(origin, all);
      if (screened.length > 0) later((time) => hitEntries(origin, screened, time, excerpts, attempt));
    },
    async flush() {
      build();
      await Promise.all([queue.flush(), writeTally()]);
    },
    dropped: () => queue.dropped,
  };
}
