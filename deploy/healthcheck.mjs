// The image has no curl, and runs either of two servers: the gateway or the environment.
const urls = [`http://127.0.0.1:${process.env.FIREBREAK_ADMIN_PORT ?? 9464}/readyz`, "http://127.0.0.1:7860/health"];

async function isUp(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(3000) }).catch(() => undefined);
  return response?.ok;
}

for (const url of urls) {
  if (await isUp(url)) process.exit(0);
}
console.error(`No answer of 200 from ${urls.join(" or ")}.`);
process.exit(1);
