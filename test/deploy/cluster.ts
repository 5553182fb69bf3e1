import { tempFile } from "../support/cli.js";
import { sendJson, startUpstream } from "../support/gateway.js";

/** As much of Kubernetes' API as a dry run asks: the kinds of `objects`, and `stored` by path. Gives Helm's flags. */
export async function scriptedCluster(objects, stored) {
  const groups = [];
  const answers = {
    "/version": { major: "1", minor: "30", gitVersion: "v1.30.0" },
    "/api": { kind: "APIVersions", versions: ["v1"] },
    "/apis": { kind: "APIGroupList", groups },
    ...stored,
  };
  for (const [kind, groupVersion] of new Map(objects.map((object) => [object.kind, object.apiVersion]))) {
    const [name, version] = groupVersion.split("/");
    const path = `${version ? "/apis" : "/api"}/${groupVersion}`;
    if (version && !answers[path]) groups.push({ name, versions: [{ groupVersion, version }] });
    answers[path] ??= { kind: "APIResourceList", groupVersion, resources: [] };
    answers[path].resources.push({ name: `${kind.toLowerCase()}s`, kind, namespaced: true, verbs: ["get"] });
  }
  const api = await startUpstream(({ url }, response) => {
    const answer = answers[url.split("?")[0]];
    sendJson(response, answer ?? {}, answer ? 200 : 404);
  });
  return ["--kube-apiserver", new URL(api.url).origin, "--kubeconfig", tempFile("kube", ""), "--namespace", "default"];
}
