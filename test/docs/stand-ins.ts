import { readFileSync } from "node:fs";
import { expect } from "vitest";

const COMPOSE = "$(command -v docker-compose || echo docker compose)";

/** The tests have no Docker engine and no cluster, so such a command becomes the nearest that can run without. */
export function standInFor(command) {
  if (command.startsWith("docker run ")) {
    const [, exposed] = /^EXPOSE (.*)$/m.exec(readFileSync("deploy/Dockerfile", "utf8"));
    const published = Array.from(command.matchAll(/-p \S+:(\d+)/g), ([, port]) => port);
    expect(exposed.split(" ")).toEqual(expect.arrayContaining(published));
    return `firebreak ${command.split(/ firebreak:[\d.]+/)[1].trim() || "serve"}`;
  }
  return command
    .replace(/^docker build --file (\S+) .*/, "grep -q ^ENTRYPOINT $1")
    .replace(/^docker compose --profile (\w+) up .*/, `${COMPOSE} config --profiles | grep -qx $1`)
    .replace(
      /^docker compose exec (\w+) cat (\S+)/,
      `${COMPOSE} config --services | grep -qx $1 && grep -rqF $2 deploy/compose/`,
    )
    .replace(/^helm upgrade --install /, "helm template ");
}
