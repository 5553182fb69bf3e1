import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { attack } from "../lab/traces.js";
import { tempDir } from "../support/cli.js";
import { standInFor } from "./stand-ins.js";

const OF_A_CLONE = ["datasets", "deploy", "dist", "docker-compose.yml", "examples", "package.json", "policies"];
const SERVER = /^(firebreak (env )?serve|npm start)\b/;

/** Somebody who types a page's commands into one shell, in a clone, after `npm link`. */
export class Reader {
  folder = tempDir();
  #env;
  #server;

  /** `upstream` takes the place of the default one. */
  constructor(upstream) {
    const bin = join(this.folder, ".bin");
    mkdirSync(bin);
    writeFileSync(join(bin, "firebreak"), `#!/bin/sh\nexec node ${resolve("dist/cli/main.js")} "$@"\n`, {
      mode: 0o755,
    });
    for (const name of OF_A_CLONE) symlinkSync(resolve(name), join(this.folder, name));
    this.#env = { PATH: `${bin}:${process.env.PATH}`, HOME: this.folder, FIREBREAK_UPSTREAM: upstream };
    onTestFinished(() => this.#stopServer());
  }

  /** Gives all that the commands printed. Each must exit with 0, unless its comment says `exits with N`. */
  async type(script) {
    let printed = "";
    for (const line of script.replaceAll("\\\n", " ").trim().split("\n")) {
      const [written, comment = ""] = line.split(/ +# /);
      const command = standInFor(written);
      if (SERVER.test(command)) await this.#serve(command.replace(/ &$/, ""));
      else if (command.startsWith("export "))
        this.#env = JSON.parse(await this.#run(`${command}; node -p 'JSON.stringify(process.env)'`));
      else printed += await this.#run(command, Number(/exits with (\d)/.exec(comment)?.[1] ?? 0));
    }
    return printed;
  }

  #start(command) {
    const env = command.includes("--config") ? { ...this.#env, FIREBREAK_UPSTREAM: undefined } : this.#env;
    const child = spawn("bash", ["-c", command], {
      cwd: this.folder,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const running = { child, printed: "", closed: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        running.printed += text;
      });
    }
    return running;
  }

  async #run(command, exitCode = 0) {
    const running = this.#start(command);
    const [code] = await running.closed;
    expect(code, `${command}\n${running.printed}`).toBe(exitCode);
    return running.printed;
  }

  /** A gateway before the scripted upstream also gets an app's request. */
  async #serve(command) {
    await this.#stopServer();
    const server = this.#start(command);
    this.#server = server;
    const isGateway = !command.includes("env serve");
    const probe = isGateway ? "http://127.0.0.1:9464/readyz" : "http://127.0.0.1:7860/health";
    const isUp = async () => (await fetch(probe).catch(() => undefined))?.ok || server.child.exitCode !== null;
    await vi.waitUntil(isUp, 60_000);
    expect(server.child.exitCode, `${command}\n${server.printed}`).toBeNull();
    if (!isGateway || /--upstream|--config/.test(command)) return;
    const body = JSON.stringify({ model: "scripted", messages: attack.messages.slice(0, 3) });
    const reply = await fetch("http://127.0.0.1:8787/v1/chat/completions", {
      method: "POST",
      body,
      headers: { connection: "close" },
    });
    expect(reply.status, await reply.text()).toBe(200);
    // In monitor mode a decision is written after its reply has left.
    await vi.waitUntil(() => server.printed.includes('"event":"decision"'), 60_000);
  }

  async #stopServer() {
    if (this.#server?.child.exitCode === null) process.kill(-this.#server.child.pid, "SIGTERM");
    await this.#server?.closed;
    this.#server = undefined;
  }
}
