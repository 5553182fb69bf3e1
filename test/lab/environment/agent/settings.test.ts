import { expect, test } from "vitest";
import { readSettings } from "../../../../src/lab/environment/agent/settings.js";
import { tempFile } from "../../../support/cli.js";

const read = (content, flags = {}, environment = {}) =>
  readSettings({ dotenv: tempFile(".env", content), ...flags }, environment);

test("a file as people save it is read, under the environment and the flags", async () => {
  const file = [
    '\ufeffexport API_BASE_URL = "http://models.example/v1" # ours',
    "",
    "MODEL_NAME=file",
    "hf_token='key'",
    "REQUEST_DELAY_SECONDS=0.5",
    "MAX_MODEL_RETRIES=9",
    "EPISODES_PER_DIFFICULTY=",
  ].join("\r\n");
  expect(await read(file, { retries: "0" }, { MODEL_NAME: "shell", MAX_MODEL_RETRIES: "5" })).toEqual({
    model: { url: "http://models.example/v1", name: "shell", apiKey: "key" },
    delaySeconds: 0.5,
    maxRetries: 0,
  });
});

test("a key alone names no model", async () => {
  expect((await read("HF_TOKEN=key")).model).toBeUndefined();
});

test.each([
  ["MODEL_NAME=small", ".env: MODEL_NAME: there is no default provider"],
  ["API_BASE_URL=http://models.example/v1", ".env: API_BASE_URL: no model is named"],
  ["EPISODES_PER_DIFFICULTY=1.5", ".env: EPISODES_PER_DIFFICULTY: not a whole number"],
])("%s is refused", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
