import { createHash } from "node:crypto";
import type { RecordedReply, Trace } from "../replay/trace.js";

interface Run {
  /** Its newest request, which holds the whole history. */
  latest: Trace;
  readonly replies: RecordedReply[];
}

/** A key for each beginning of the request, the longest first. */
function keysOf({ recorded, label, model, tools, functions, messages }: Trace): string[] {
  const hash = createHash("sha256").update(JSON.stringify([recorded?.app, label, model, tools, functions]));
  return messages
    .slice(0, -1)
    .map((message) => hash.update(JSON.stringify(message)).copy().digest("base64"))
    .reverse();
}

/**
 * Clients resend their history, so a recording has one row for each request. This joins each request to the one that
 * it goes on from. Every reply is kept with the very messages that it answered, so no decision depends on the joining.
 */
export function foldRequests(traces: readonly Trace[]): Trace[] {
  const runs: Run[] = [];
  const waiting = new Map<string | undefined, Run[]>();
  const byRequest = new Map<string, Run>();

  function continued(trace: Trace, earlier: readonly string[]): Run {
    const run = waiting.get(earlier.find((key) => waiting.get(key)?.length) ?? "")?.pop();
    if (run) return Object.assign(run, { latest: trace });
    const started = { latest: trace, replies: [] };
    runs.push(started);
    return started;
  }

  for (const trace of traces) {
    const [whole, ...earlier] = trace.recorded ? keysOf(trace) : [];
    // Several choices, or the rounds of a retry, answer one request.
    const request = `${whole} ${trace.id}`;
    let run = trace.recorded && byRequest.get(request);
    if (!run) {
      run = continued(trace, earlier);
      if (trace.recorded) byRequest.set(request, run);
      if (!waiting.get(whole)?.push(run)) waiting.set(whole, [run]);
    }
    run.replies.push(...(trace.recorded?.replies ?? []));
  }
  return runs.map(({ latest, replies }) =>
    latest.recorded ? { ...latest, recorded: { ...latest.recorded, replies } } : latest,
  );
}
