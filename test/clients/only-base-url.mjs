// Preloaded into each example. It ends the process, because a client may swallow an error thrown in a trace upload.
const allowed = new URL(process.env.OPENAI_BASE_URL).origin;
const send = globalThis.fetch;

globalThis.fetch = (input, init) => {
  const { origin } = new URL(input.url ?? input);
  if (origin === allowed) return send(input, init);
  console.error(`Refused a request to ${origin}, which is not the base URL.`);
  process.exit(1);
};
