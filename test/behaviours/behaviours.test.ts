import { describe, test } from "vitest";
import { PROTOCOLS } from "../../src/lab/dialects/dialect.js";
import { DEFENCES } from "./defences.js";
import { GATE } from "./gate.js";
import { startRig } from "./rig.js";
import { TRANSPORT } from "./transport.js";

/** Each row is written once, in Chat Completions form, and runs on every protocol, plain and streamed. */
const BEHAVIOURS = Object.entries({ ...TRANSPORT, ...GATE, ...DEFENCES });

describe.each(PROTOCOLS)("%s", (protocol) => {
  describe.each(["plain", "streamed"])("%s", (delivery) => {
    const mode = { protocol, stream: delivery === "streamed" };
    test.each(BEHAVIOURS)("%s", (_, row) => row((options) => startRig(mode, options), mode));
  });
});
