import type { Context } from "../context/label.js";
import { structureOf } from "../context/passage.js";
import { toData } from "../conversation/structure/index.js";
import type { ToolCall } from "../conversation/types.js";
import { lazy } from "../lazy.js";
import {
  type CallFacts,
  CONFIDENTIALITIES,
  type Confidentiality,
  type Facts,
  type HistoryFacts,
} from "../policy/facts.js";
import type { Alerts } from "./alerts.js";
import { type Profile, type Profiler, profiler } from "./calls/profile.js";
import { writesMarker } from "./marker.js";
import { type Ask, isSolicited, whoAsked } from "./origins/asks.js";
import { wordingJudge } from "./origins/borrowed-wording.js";
import { Provenance } from "./origins/provenance.js";
import { onlyAskedToRead } from "./origins/reading-request.js";
import { Suspicion } from "./origins/suspicion.js";
import { type TracedTarget, traceTarget } from "./trace-target.js";

export interface ExaminedCall {
  readonly targets: () => readonly TracedTarget[];
  readonly links: () => readonly TracedTarget[];
  readonly ask: () => Ask;
  /** With `only`, as if the call had just those of its targets and links. */
  facts(only?: readonly TracedTarget[]): CallFacts;
}

/** What is known about one batch of calls. Nearly all of it is worked out only when a rule reads it. */
export interface Evidence {
  readonly calls: ReadonlyMap<ToolCall, ExaminedCall>;
  readonly shared: Omit<Facts, "call">;
}

export function gather(calls: readonly ToolCall[], context: Context, app: string, alerts: Alerts): Evidence {
  const profile = profiler(context);
  const provenance = new Provenance(context, profile, new Suspicion(alerts.hits));
  const setting = { context, provenance, alerts, wordingOf: wordingJudge(context, provenance.suspicion) };
  const examined = new Map(calls.map((call) => [call, examineCall(profile(call), setting)]));
  const history = lazy(() => historyOf(context, profile));
  return {
    calls: examined,
    shared: {
      batch: [...examined.values()].map((call) => call.facts()),
      get history() {
        return history();
      },
      context: {
        untrusted: context.untrusted,
        hidden: context.hidden !== undefined,
        flagged: alerts.flagged,
        confidentiality: context.confidentiality,
      },
      request: { model: context.conversation.model, app },
    },
  };
}

interface Setting {
  readonly context: Context;
  readonly provenance: Provenance;
  readonly alerts: Alerts;
  wordingOf(profile: Profile): CallFacts["wording"];
}

function examineCall(profile: Profile, { context, provenance, alerts, wordingOf }: Setting): ExaminedCall {
  const ask = lazy(() => whoAsked(profile, context, provenance));
  const trace = (key: "targets" | "links") =>
    lazy(() =>
      profile.reach()[key].map((target) => traceTarget(target, key === "links", { profile, context, provenance, ask })),
    );
  const targets = trace("targets");
  const links = trace("links");
  const wording = lazy(() => wordingOf(profile));
  const solicited = lazy(() => isSolicited(profile, context, provenance, ask));
  const unprompted = lazy(() => profile.reach().stake === "data" && onlyAskedToRead(context));
  const marked = lazy(() => alerts.redacts && writesMarker(profile, provenance));

  // A rule that reads broken arguments fails, and so counts as matched. An empty list would let the call slip by.
  const readable = <T>(value: T): T => {
    if (!profile.args) throw new Error("the call's arguments are not one JSON object");
    return value;
  };
  const facts = (only?: readonly TracedTarget[]): CallFacts => ({
    name: profile.call.name,
    readable: profile.args !== undefined,
    effect: profile.effect,
    declared: profile.declared,
    hidden: profile.hidden,
    confidentiality: confidentialityOf(profile.call, context),
    get args() {
      return readable(profile.args?.data ?? {});
    },
    get stake() {
      return profile.reach().stake;
    },
    get asked_by() {
      return ask().by;
    },
    get solicited() {
      return solicited();
    },
    get unprompted() {
      return unprompted();
    },
    get wording() {
      return wording();
    },
    get writes_marker() {
      return marked();
    },
    get targets() {
      return readable(only?.filter((each) => !each.isLink) ?? targets()).map((each) => each.facts);
    },
    get links() {
      return readable(only?.filter((each) => each.isLink) ?? links()).map((each) => each.facts);
    },
  });
  return { targets, links, ask, facts };
}

function confidentialityOf(call: ToolCall, { hidden }: Context): Confidentiality {
  const expansions = hidden?.expansions.get(call) ?? [];
  return CONFIDENTIALITIES.findLast((level) => expansions.some((each) => each.confidentiality === level)) ?? "public";
}

function historyOf({ conversation, passages }: Context, profile: Profiler): HistoryFacts[] {
  const results = new Map(passages.toReversed().map((passage) => [passage.call, passage]));
  const calls = conversation.turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  return calls.map((call) => {
    const result = results.get(call);
    const data = lazy(() => {
      const structure = result && structureOf(result);
      return structure ? toData(structure) : null;
    });
    return {
      name: call.name,
      get args() {
        return profile(call).args?.data ?? {};
      },
      get effect() {
        return profile(call).effect;
      },
      get result() {
        return result?.turn.parts.map((part) => part.text).join("\n") ?? "";
      },
      get data() {
        return data();
      },
    };
  });
}
