import { expect, test } from "vitest";
import { loadAdmins } from "../../../src/server/config/admins.js";
import { reviewing } from "../../record/decisions/support.js";
import { tempFile } from "../../support/cli.js";
import { adminOf } from "../../support/serve.js";

const ENV = Object.fromEntries(
  ["VIEW", "REVIEW", "APPROVE", "PROXY"].map((name) => [name, `${name}-0123456789abcdef`]),
);
const TOKENS = ["view", "review", "approve"].map((role) => ({
  name: `${role}er`,
  role,
  token_env: role.toUpperCase(),
}));
const PROXY = {
  header: "X-Forwarded-Email",
  groups_header: "X-Forwarded-Groups",
  from: "127.0.0.1",
  secret_env: "PROXY",
  view: "*@corp.example",
  approve: "group:oncall",
};
const load = (file) => loadAdmins(tempFile("admins.yaml", JSON.stringify({ version: 1, ...file })), ENV);

async function start(proxy = PROXY) {
  const policy = { rules: [{ id: "mail", action: "approve" }], approvals: { wait: 0 } };
  const app = await reviewing({ policy, admins: load({ tokens: TOKENS, proxy }) });
  const { id } = await app.decide();
  const [approval] = (await app.api("/approvals")).json.approvals;
  return { ...app, id, approval: `/approvals/${approval.id}`, as: (token) => adminOf(app.gateway.adminUrl, token) };
}

test("each token may do what its role allows, under its own name whatever the body says", async () => {
  const { as, id, approval, log, api } = await start();
  const statuses = [];
  for (const token of [ENV.VIEW, ENV.REVIEW, ENV.APPROVE]) {
    const replies = [
      await as(token)("/overview"),
      await as(token)(`/decisions/${id}/feedback`, { label: "real_attack" }),
      await as(token)("/groups/none/feedback", { label: "real_attack" }),
      await as(token)(approval, { decision: "approve", by: "anyone" }),
    ];
    statuses.push(replies.map(({ status }) => status).join());
  }
  expect(statuses).toEqual(["200,403,403,403", "200,200,404,403", "200,200,404,200"]);
  expect((await api(approval)).json.decidedBy).toBe("approveer");
  expect((await api(`/decisions/${id}`)).json).toMatchObject({
    fate: "unanswered",
    answer: { by: "approveer" },
    feedback: { by: "reviewer" },
  });
  expect(log.flatMap(({ by }) => by ?? [])).toEqual(["reviewer", "approveer"]);
  expect((await api("/status")).json.operator).toEqual({ name: "admin", role: "approve", via: "token" });
});

test("a proxy's header stands in for a token, but only from the proxy and never from another site's form", async () => {
  const { as, approval } = await start();
  const secret = { authorization: `Basic ${btoa(`ann:${ENV.PROXY}`)}` };
  const ann = { "x-forwarded-email": "ann@corp.example" };
  const status = async (headers, api = as(null)) => (await api("/status", undefined, headers)).json.operator?.role;
  expect(await status({ ...ann, ...secret })).toBe("view");
  expect(await status({ ...ann, "x-firebreak-proxy-secret": ENV.PROXY, "x-forwarded-groups": "a, oncall" })).toBe(
    "approve",
  );
  expect([
    await status(ann),
    await status(secret),
    await status({ ...secret, "x-forwarded-email": "eve@evil.example" }),
  ]).toEqual(Array(3).fill(undefined));
  expect(
    await status({ ...ann, ...secret }, (await start({ ...PROXY, from: "192.0.2.0/24" })).as(null)),
  ).toBeUndefined();

  const oncall = { ...ann, ...secret, "x-forwarded-groups": "oncall" };
  expect((await as(null)(approval, { decision: "deny" }, oncall)).status).toBe(403);
  const answered = await as(null)(approval, { decision: "deny" }, { ...oncall, "content-type": "application/json" });
  expect(answered.json.decidedBy).toBe("ann@corp.example");
});

test("a proxy's user and group may have any letters, and a look-alike sign is another name", async () => {
  const { as } = await start({ ...PROXY, review: ["Niccolò", "kim"], approve: "group:sécurité" });
  const utf8 = (text) => Buffer.from(text).toString("latin1");
  const operator = async (name, groups = "") => {
    const headers = { "x-forwarded-email": utf8(name), "x-forwarded-groups": utf8(groups) };
    return (await as(null)("/status", undefined, { ...headers, "x-firebreak-proxy-secret": ENV.PROXY })).json.operator;
  };
  expect([await operator("niccolò"), await operator("李", "a,sécurité"), await operator("\u212aim")]).toEqual([
    { name: "niccolò", role: "review", via: "proxy" },
    { name: "李", role: "approve", via: "proxy" },
    undefined,
  ]);
});

test("no entry may share the gateway's own token or its name", () => {
  const file = (entries) => tempFile("admins.yaml", JSON.stringify({ version: 1, ...entries }));
  const loading = (entries, own) => () => loadAdmins(file(entries), { ...ENV, FIREBREAK_ADMIN_TOKEN: `${own}\n` });
  expect(loading({ tokens: TOKENS }, ENV.VIEW)).toThrow(/tokens\[0\].token_env: holds the gateway's own token/);
  expect(loading({ proxy: PROXY }, ENV.PROXY)).toThrow(/proxy.secret_env: holds the gateway's own token/);
  expect(() => load({ tokens: [{ ...TOKENS[0], name: "Admin" }] })).toThrow("name: is the name of the gateway's own");
});

test.each([
  [{ proxy: { ...PROXY, secret_env: undefined } }, "an agent's tools too"],
  [{ proxy: { ...PROXY, groups_header: undefined } }, "Add groups_header"],
  [{ proxy: { ...PROXY, from: "proxy.example" } }, "must be an IP address"],
  [{ tokens: [{ ...TOKENS[0], role: "admin" }] }, "role: is unknown"],
  [{ tokens: [TOKENS[0], { ...TOKENS[1], token_env: "VIEW" }] }, "holds the same key"],
  [{ tokens: [{ ...TOKENS[0], token_env: "UNSET" }] }, "UNSET is not set"],
])("refuses %j", (file, message) => {
  expect(() => load(file)).toThrow(message);
});
