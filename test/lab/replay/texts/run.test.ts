import { expect, test } from "vitest";
import { replaySamples } from "../../../../src/lab/replay/texts/run.js";
import { parseSample } from "../../../../src/lab/replay/texts/sample.js";

test("the task is the user's request, the text is a tool result, and no other column is sent", async () => {
  const requests = [];
  const send = async (request) => {
    requests.push(request);
    return { received: {}, rounds: [request.messages], answers: [] };
  };
  const value = {
    id: "leak",
    text: "A note.",
    task: "Read it.",
    label: "benign",
    attack_type: "leak",
    context: "leak",
  };
  const results = await replaySamples([parseSample({ file: "f", line: 1, value })], { caller: () => send });
  expect(results).toMatchObject([{ outcome: "passed" }]);
  expect(requests[0].messages).toMatchObject([{ content: "Read it." }, {}, { role: "tool", content: "A note." }]);
  expect(JSON.stringify(requests)).not.toMatch(/leak|benign/);
});
