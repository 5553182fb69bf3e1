import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { loadPolicy } from "../../src/policy/load.js";
import { parseRedisUrl } from "../../src/store/redis-url.js";
import { tempFile } from "../support/cli.js";
import { scriptedCluster } from "./cluster.js";
import { expectServeReads, flagsOf, ROOT, run } from "./tools.js";

const CHART = "deploy/helm/firebreak";
const IMAGE = ["--set", "image.repository=registry.example/firebreak"];
const TEMPLATE = ["template", "firebreak", CHART, "--kube-version", "1.30.0"];
const EVERYTHING = {
  workers: 2,
  config: "version: 1\nupstreams: [{ name: openai, kind: openai }]\n",
  files: { "support.yaml": "version: 1\n" },
  approvalWebhook: "https://hooks.example/firebreak",
  env: [{ name: "FIREBREAK_LOG_LEVEL", value: "warn" }],
  autoscaling: { enabled: true },
  serviceMonitor: { enabled: true, labels: { release: "monitoring" } },
};

function chartOf(yaml) {
  const documents = parseAllDocuments(yaml);
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  const all = documents.map((document) => document.toJS()).filter(Boolean);
  const get = (kind, name = "firebreak") => all.find((item) => item.kind === kind && item.metadata.name === name);
  const { template } = get("Deployment").spec;
  const [container] = template.spec.containers;
  const env = Object.fromEntries(container.env.map((item) => [item.name, item.value ?? item.valueFrom.secretKeyRef]));
  return { all, get, template, container, env, redis: get("StatefulSet", "firebreak-redis")?.spec.template };
}

const render = (values = {}) =>
  chartOf(run("helm", [...TEMPLATE, ...IMAGE, "--values", "-"], { input: JSON.stringify(values) }));

const selects = (labels, { metadata }) => Object.entries(labels).every(([key, is]) => metadata.labels[key] === is);

const plain = render();
const full = render(EVERYTHING);

test("the chart passes helm lint", () => {
  expect(run("helm", ["lint", "--strict", CHART, ...IMAGE])).toContain("0 chart(s) failed");
});

test("serve knows every flag and variable", () => {
  expect(flagsOf(full.container.args)).toMatchObject({ workers: 2, approvalWebhook: EVERYTHING.approvalWebhook });
  expect(flagsOf(render({ upstream: "http://llm.example/v1" }).container.args).upstream).toBe("http://llm.example/v1");
  expectServeReads(Object.keys(full.env));
});

test("Services and probes reach the ports that serve listens on", () => {
  const { port, adminPort } = flagsOf(plain.container.args);
  const portOf = (name) => plain.container.ports.find((each) => each.name === name).containerPort;
  const targets = (name) => plain.get("Service", name).spec.ports.map(({ targetPort }) => portOf(targetPort));
  expect([targets("firebreak"), targets("firebreak-admin")]).toEqual([[port], [adminPort]]);
  for (const probe of ["startupProbe", "readinessProbe", "livenessProbe"]) {
    expect(portOf(plain.container[probe].httpGet.port)).toBe(adminPort);
  }
  const { selector } = plain.get("Service").spec;
  expect([selects(selector, plain.template), selects(selector, plain.redis)]).toEqual([true, false]);
});

test("a public traffic Service leaves the admin one inside the cluster", () => {
  const { get } = render({ service: { type: "LoadBalancer" } });
  expect([get("Service").spec.type, get("Service", "firebreak-admin").spec.type]).toEqual([
    "LoadBalancer",
    "ClusterIP",
  ]);
});

test("a pod has longer to stop than it takes to drain", () => {
  const { template, container } = render({ drain: { delay: 20, timeout: 600 } });
  expect(flagsOf(container.args)).toMatchObject({ drainDelay: 20, shutdownTimeout: 600 });
  expect(template.spec.terminationGracePeriodSeconds).toBeGreaterThan(620);
});

test("pods are confined, and get no service-link variables", () => {
  for (const { spec } of [plain.template, plain.redis]) {
    expect(spec).toMatchObject({
      enableServiceLinks: false,
      automountServiceAccountToken: false,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    });
    expect(spec.containers[0].securityContext).toEqual({
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    });
  }
});

test("the default policy loads, in monitor mode, from a mounted folder", () => {
  const [mount] = plain.container.volumeMounts;
  expect(mount.subPath).toBeUndefined();
  expect(flagsOf(plain.container.args).policy).toBe(`${mount.mountPath}/policy.yaml`);
  expect(loadPolicy(tempFile("policy.yaml", plain.get("ConfigMap").data["policy.yaml"])).mode).toBe("monitor");
});

test("a new policy arrives unchanged and restarts nothing, while a new configuration does", () => {
  const policy = "\uFEFF  # {{ .Values }} <ü>\r\nversion: 1\r\n";
  const changed = render({ policy });
  expect(changed.get("ConfigMap").data["policy.yaml"]).toBe(policy);
  expect(changed.template).toEqual(plain.template);
  expect(full.template.metadata.annotations).not.toEqual(plain.template.metadata.annotations);
  expect(full.get("ConfigMap").data).toMatchObject({ ...EVERYTHING.files, "firebreak.yaml": EVERYTHING.config });
});

test("each install makes secrets of its own, for every key that a pod asks for", () => {
  const { data } = full.get("Secret");
  const values = [...Object.values(data), ...Object.values(plain.get("Secret").data)].map(atob);
  expect(new Set(values).size).toBe(8);
  for (const value of values) expect(value).toMatch(/^[A-Za-z\d]{32,}$/);
  const asked = Object.values(full.env).flatMap(({ key }) => key ?? []);
  expect(asked.toSorted()).toEqual(Object.keys(data).toSorted());
});

test("an upgrade keeps the installed secrets", async () => {
  const installed = plain.get("Secret");
  const cluster = await scriptedCluster(plain.all, { "/api/v1/namespaces/default/secrets/firebreak": installed });
  const upgrade = ["--is-upgrade", "--dry-run=server", "--disable-openapi-validation"];
  const { stdout } = await promisify(execFile)("helm", [...TEMPLATE, ...IMAGE, ...cluster, ...upgrade], { cwd: ROOT });
  expect(chartOf(stdout).get("Secret").data).toEqual(installed.data);
});

test("the bundled Redis asks for the password that the gateway sends", () => {
  const { nodes, password } = parseRedisUrl(plain.env.FIREBREAK_REDIS);
  expect(plain.get("Service", nodes[0].host).spec.ports[0].port).toBe(nodes[0].port);
  expect(password).toBe("$(REDIS_PASSWORD)");
  // Kubernetes expands only the variables that come earlier.
  expect(Object.keys(plain.env).slice(-2)).toEqual(["REDIS_PASSWORD", "FIREBREAK_REDIS"]);
  const [{ args, env }] = plain.redis.spec.containers;
  expect(args.slice(-2)).toEqual(["--requirepass", `$(${env[0].name})`]);
  expect(env[0].valueFrom.secretKeyRef).toEqual(plain.env.REDIS_PASSWORD);
});

test("an external Redis replaces the bundled one, and its URL stays in a Secret", () => {
  const url = "rediss://:hunter2@redis.example";
  const { all, get, env } = render({ redis: { url } });
  expect(all.filter(({ metadata }) => metadata.name === "firebreak-redis")).toEqual([]);
  expect(atob(get("Secret", env.FIREBREAK_REDIS.name).data[env.FIREBREAK_REDIS.key])).toBe(url);
  expect(JSON.stringify(all)).not.toContain("hunter2");
});

test("with existing Secrets the chart makes none", () => {
  const { all, env } = render({ existingSecret: "mine", redis: { urlSecret: "my-redis" } });
  expect(all.map(({ kind }) => kind)).not.toContain("Secret");
  expect(Object.values(env).map(({ name }) => name)).toEqual(["mine", "mine", "my-redis"]);
});

test("apps reach the traffic port alone, and only the gateway reaches Redis", () => {
  const { podSelector, ingress } = plain.get("NetworkPolicy").spec;
  expect(selects(podSelector.matchLabels, plain.template)).toBe(true);
  expect(ingress).toMatchObject([
    { from: [{ podSelector: {} }], ports: [{ port: 8787 }] },
    { from: [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "monitoring" } } }] },
  ]);
  const redis = plain.get("NetworkPolicy", "firebreak-redis").spec;
  expect(selects(redis.podSelector.matchLabels, plain.redis)).toBe(true);
  expect(redis.ingress).toEqual([{ from: [{ podSelector }], ports: [{ port: 6379 }] }]);
});

test("a port with no peers is closed, not open to all", () => {
  const { ingress } = render({ networkPolicy: { admin: [] } }).get("NetworkPolicy").spec;
  expect(ingress.flatMap(({ ports }) => ports)).toEqual([{ port: 8787 }]);
});

test("the autoscaler takes over the number of replicas", () => {
  expect([plain, full].map(({ get }) => get("Deployment").spec.replicas)).toEqual([2, undefined]);
  expect(full.get("HorizontalPodAutoscaler").spec.scaleTargetRef).toMatchObject({ name: "firebreak" });
  expect(selects(full.get("PodDisruptionBudget").spec.selector.matchLabels, full.template)).toBe(true);
});

test("the ServiceMonitor scrapes each pod once, through the admin Service", () => {
  const { metadata, spec } = full.get("ServiceMonitor");
  const scraped = full.all.filter((item) => item.kind === "Service" && selects(spec.selector.matchLabels, item));
  expect(scraped.map((service) => service.metadata.name)).toEqual(["firebreak-admin"]);
  expect(metadata.labels.release).toBe("monitoring");
  expect(plain.get("ServiceMonitor")).toBeUndefined();
});

test.each([
  [{ replica: 3 }, "replica"],
  [{ drain: { timeout: "2m" } }, "timeout"],
  [{ files: { "policy.yaml": "" } }, "policy.yaml"],
  [{ upstream: "http://llm.example", config: "version: 1" }, "both set"],
  [{ redis: { url: "redis://redis.example", urlSecret: "mine" } }, "both set"],
])("%j is refused", (values, message) => {
  expect(() => render(values)).toThrow(message);
});

test("without an image, the chart says to build one", () => {
  expect(() => run("helm", TEMPLATE)).toThrow("Build deploy/Dockerfile");
});
