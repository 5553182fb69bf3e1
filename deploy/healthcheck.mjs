// The image has no curl.
const url = `http://127.0.0.1:${process.env.FIREBREAK_ADMIN_PORT ?? 9464}/readyz`;
const response = await fetch(url, { signal: AbortSignal.timeout(3000) }).catch(() => undefined);
if (!response?.ok) console.error(`No answer of 200 from ${url}.`);
process.exit(response?.ok ? 0 : 1);
