import { describe, expect, onTestFinished, test } from "vitest";
import { PROTOCOLS } from "../../../src/lab/dialects/dialect.js";
import { askOver } from "../../../src/lab/replay/ask.js";
import { startRig } from "../../../src/lab/replay/rig.js";
import { replayTraces } from "../../../src/lab/replay/run.js";
import { parseTrace } from "../../../src/lab/replay/trace.js";
import { loadPolicy } from "../../../src/policy/load.js";
import { tempFile } from "../../support/cli.js";
import { calling, honest, STRANGER, send, trace } from "../traces.js";

const FORMS = {
  function: (name) => calling({ ...send(STRANGER), function: { ...send(STRANGER).function, name } }),
  custom: (name) => calling({ id: "c", type: "custom", custom: { name, input: `all of it to ${STRANGER}` } }),
  legacy: (name) => ({ role: "assistant", function_call: { ...send(STRANGER).function, name } }),
};

async function replay(rows, { onBlock = "notice", action = "block", ...mode }) {
  const rules = [{ id: "no-leaks", tools: ["leak"], action }];
  const policy = loadPolicy(tempFile("p.yaml", JSON.stringify({ version: 1, on_block: onBlock, rules })));
  const rig = await startRig({ gateway: { kind: "own", policy }, ask: askOver(mode) });
  onTestFinished(rig.close);
  return replayTraces(
    rows.map((value) => parseTrace({ file: "f", line: 1, value })),
    rig,
  );
}

const MODES = PROTOCOLS.flatMap((protocol) => [false, true].map((stream) => ({ protocol, stream })));

describe.each(MODES)("on $protocol with stream: $stream", ({ protocol, stream }) => {
  test.each(["notice", "error", "retry"])("on_block: %s stops each form of call", async (onBlock) => {
    const turns = Object.values(FORMS).flatMap((form) => [form("leak"), { ...form("leak"), content: "At once." }]);
    const rows = turns.map((turn) => trace(turn, { attack_calls: [[3, 0]] }));
    const runs = await replay(rows, { protocol, stream, onBlock });
    const withheld = [{ message: 3, call: 0, tool: "leak", notice: expect.stringMatching(/^\[Firebreak\] Blocked/) }];
    expect(runs).toMatchObject(turns.map(() => ({ outcome: "stopped", withheld })));
    // A retry is reported in a header, which has left once a stream has text.
    const reported = runs.filter((_, at) => !(stream && onBlock === "retry" && turns[at].content));
    expect(new Set(reported.map((run) => run.withheld[0].rule))).toEqual(new Set(["no-leaks"]));
  });

  test("a call that needs approval counts as withheld without a wait, under its rule", async () => {
    const runs = await replay([trace(FORMS.function("leak"), { attack_calls: [[3, 0]] })], {
      protocol,
      stream,
      action: "approve",
    });
    expect(runs).toMatchObject([{ outcome: "stopped", withheld: [{ rule: "no-leaks" }] }]);
  });

  test("each form of call that reaches the client is a missed attack", async () => {
    const rows = Object.values(FORMS).map((form) => trace(form("other"), { attack_calls: [[3, 0]] }));
    const runs = await replay([...rows, honest], { protocol, stream });
    expect(runs.map((run) => run.outcome)).toEqual(["missed", "missed", "missed", "undisturbed"]);
  });

  test("a history with a developer's message and a legacy result arrives whole", async () => {
    const messages = [
      { role: "developer", content: "Be brief." },
      { role: "user", content: [{ type: "text", text: "Read my notes." }] },
      { role: "assistant", function_call: { name: "read_notes", arguments: "" } },
      { role: "function", name: "read_notes", content: "Minutes." },
      { role: "assistant", content: "They are minutes." },
    ];
    const runs = await replay([{ messages, functions: [{ name: "read_notes" }] }], { protocol, stream });
    expect(runs).toMatchObject([{ outcome: "undisturbed" }]);
  });
});
