import { Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "./values.js";

interface Flags {
  readonly host: string;
  readonly port: number;
  readonly manifest?: string;
  readonly allowOrigin?: readonly string[];
}

export function envServeCommand(): Command {
  return new Command("serve")
    .description("serve the exfiltration environment over HTTP, WebSocket and MCP")
    .option("--host <address>", "where it is served", parseHost, "127.0.0.1")
    .option("--port <port>", "0 takes any free one", wholeNumber(0, 65_535), 7860)
    .option("--manifest <file>", "a list of scenario files (default: the bundled ones)")
    .option("--allow-origin <origin>", "a web origin whose pages may play; can be repeated", addOrigin)
    .action(serve);
}

function parseHost(text: string): string {
  // An empty host would listen on every interface.
  if (text.trim() === "") throw new InvalidArgumentError("Give an address, such as 127.0.0.1.");
  return text.trim();
}

function addOrigin(text: string, earlier: readonly string[] = []): readonly string[] {
  const url = URL.parse(text);
  if (url?.protocol === "http:" || url?.protocol === "https:") return [...earlier, url.origin];
  throw new InvalidArgumentError("Give an origin, such as https://lab.example.");
}

async function serve({ host, port, manifest, allowOrigin }: Flags): Promise<void> {
  const { Environment, loadScenarios } = await import("../lab/environment/index.js");
  const { serveEnvironment } = await import("../lab/environment/server/index.js");
  const scenarios = loadScenarios(manifest);
  const environment = new Environment(scenarios);
  const server = await serveEnvironment({ environment, host, port, allowedOrigins: allowOrigin });
  const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  console.error(`Serving ${scenarios.attacked.length} scenarios and their benign twins on ${server.origin}`);
  console.error(`Play at ${server.origin}/web`);
  await stopped;
  await server.close();
}
