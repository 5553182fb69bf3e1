import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { inspect, promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { freePort } from "../support/port.js";
import { hasRedis, SECRET, startRedis } from "../support/redis.js";
import { HOUR, opened } from "./support.js";

const run = promisify(execFile);

async function refusal(url, options) {
  const error = await opened(url, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(inspect(error)).not.toContain("hunter2");
  return error.message;
}

async function running(flags) {
  const redis = await startRedis(flags);
  onTestFinished(redis.stop);
  return redis;
}

test.each([
  [undefined, "--redis needs FIREBREAK_SECRET"],
  [" , ", "--redis needs FIREBREAK_SECRET"],
  ["hunter2", "the secret is shorter than 32"],
  [`${SECRET},hunter2`, "secret 2 of the comma-separated list"],
])("refuses the secret %j", async (secret, message) => {
  expect(await refusal("redis://cache.example", { secret })).toContain(message);
});

test.each([
  "cache.example:6379",
  "http://:hunter2@cache.example",
  "redis://user:hunter2",
  "redis://:hunter2@x@cache.example",
  "redis://:hunter2%@cache.example",
  "redis://a.example,b.example",
  "redis://cache.example?password=hunter2",
  "redis+cluster://a.example,",
  "redis+cluster://a.example/2",
])("refuses the URL %s without quoting it", async (url) => {
  expect(await refusal(url)).toContain("--redis must be");
});

describe.skipIf(!hasRedis)("at start", () => {
  test.each(["redis", "redis+cluster"])("names a %s server that is down", async (scheme) => {
    const redis = await running();
    await redis.kill();
    expect(await refusal(`${scheme}://:hunter2@127.0.0.1:${redis.port}`)).toContain(`Redis at 127.0.0.1:${redis.port}`);
  });

  test("logs in with the URL's password, and uses its database", async () => {
    const { port } = await running(() => ["--requirepass", "p@ss:/word"]);
    const at = (db) => `redis://:p%40ss:/word@127.0.0.1:${port}/${db}`;
    await (await opened(at(1))).set("key", 1, HOUR);
    expect([await (await opened(at(1))).get("key"), await (await opened(at(2))).get("key")]).toEqual([1, undefined]);
    expect(await refusal(at(99))).toContain("DB index");
    expect(await refusal(`redis://:hunter2@127.0.0.1:${port}`)).toContain("WRONGPASS");
    expect(await refusal(`redis://127.0.0.1:${port}`)).toContain("NOAUTH");
  });

  test("speaks TLS, only to a certificate that it trusts, and tells each node its name", async () => {
    const dir = await mkdtemp(join(tmpdir(), "firebreak-tls-"));
    onTestFinished(() => rm(dir, { recursive: true }));
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(dir, name));
    const request =
      "req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1,DNS:localhost";
    await run("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
    const files = ["--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no"];
    const { port } = await running((free) => ["--port", 0, "--tls-port", free, ...files]);
    const redis = `rediss://127.0.0.1:${port}`;
    expect(await refusal(redis)).toContain("certificate");

    // Node reads its extra authorities only when it starts.
    const scriptFor = (url) => `const { openStore } = await import("./src/store/open.ts");
      const store = await openStore(${JSON.stringify({ redis: url, secret: SECRET })});
      console.log(await store.claim("key", "over TLS", 1000));
      await store.close();`;
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: cert };
    const use = (url) =>
      run(process.execPath, ["--import", "tsx", "--input-type=module", "-e", scriptFor(url)], { env });
    expect((await use(redis)).stdout).toBe("over TLS\n");

    // A Cluster of one node, behind a proxy that routes by the name in the handshake.
    const names = [];
    const front = createServer({ key: await readFile(key), cert: await readFile(cert) }, (socket) => {
      names.push(socket.servername);
      pipeline(socket, connect(node.port, "127.0.0.1"), socket, () => {});
    });
    await once(front.listen(0, "localhost"), "listening");
    onTestFinished(() => void front.close());
    const announced = ["--cluster-announce-port", front.address().port, "--cluster-announce-hostname", "localhost"];
    const cluster = [
      "--cluster-enabled",
      "yes",
      "--cluster-port",
      await freePort(),
      "--cluster-preferred-endpoint-type",
      "hostname",
    ];
    const node = await running(() => [...cluster, ...announced]);
    await node.call("cluster", "addslotsrange", 0, 16383);
    await expect
      .poll(async () => String(await node.call("cluster", "info")), { timeout: 30_000 })
      .toContain("state:ok");
    expect((await use(`rediss+cluster://localhost:${front.address().port}`)).stdout).toBe("over TLS\n");
    expect(new Set(names)).toEqual(new Set(["localhost"]));
  });
});
