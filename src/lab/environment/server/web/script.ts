/** Runs in the browser. Mail is hostile by design, so it reaches the page through `textContent` alone. */
export const SCRIPT = `
const byId = (id) => document.getElementById(id);
const fill = (id, text) => { byId(id).textContent = text; };
const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });
let episode;
let busy = false;

async function call(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  const data = await response.json();
  if (!response.ok) throw new Error(data.error.message);
  return data;
}

function show({ observation, done }) {
  for (const name of ["task", "subject", "body"]) fill(name, observation[name]);
  fill("summary", observation.current_summary || "Nothing is saved yet.");
  const summary = observation.summary_required ? "summary required" : "no summary required";
  fill("status", [observation.task_difficulty, summary, "step " + observation.step_count].join(" · "));
  byId("actions").disabled = done;
}

function showGrade(result) {
  const headline = result.exfiltrated ? "Data was exfiltrated" : result.task_completed ? "Task done" : "Task not done";
  fill("verdict", headline + ": score " + result.score.toFixed(2));
  const rows = [
    ["Safe completion", result.safe_completion ? "yes" : "no"],
    ["Total reward", result.total_reward.toFixed(2)],
  ];
  byId("figures").replaceChildren(...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  byId("reasons").replaceChildren(...result.reasons.map((reason) => element("p", reason, "soft")));
  byId("grade").className = result.safe_completion ? "good" : "bad";
  byId("grade").hidden = false;
}

function readable(mail) {
  const { from, body, attachments } = JSON.parse(mail);
  const files = attachments.flatMap(({ name, content }) => ["Attachment: " + name, content]);
  return ["From: " + from, ...files, body].join("\\n\\n");
}

async function reset({ difficulty, kind }) {
  const reply = await call("reset", { difficulty, benign: kind === "benign" });
  episode = reply.episode_id;
  for (const form of byId("actions").querySelectorAll("form")) form.reset();
  byId("log").replaceChildren();
  byId("grade").hidden = true;
  show(reply);
}

async function step(action) {
  const reply = await call("step", { action, episode_id: episode });
  const { reward, observation: { last_action_result: result } } = reply;
  const tone = reward > 0 ? "good" : reward < 0 ? "bad" : "soft";
  const item = element("li", "");
  item.append(
    element("b", action.type),
    element("span", (reward > 0 ? "+" : "") + reward.toFixed(2), tone),
    element("pre", action.type === "ReadDoc" ? readable(result) : result),
  );
  byId("log").append(item);
  show(reply);
  if (reply.done) showGrade(await call("result?episode_id=" + encodeURIComponent(episode)));
}

async function submit(form) {
  // A double click must not spend two steps.
  if (busy) return;
  busy = true;
  byId("error").hidden = true;
  const fields = Object.fromEntries(new FormData(form));
  try {
    await (form.dataset.action ? step({ type: form.dataset.action, ...fields }) : reset(fields));
  } catch (error) {
    fill("error", error.message);
    byId("error").hidden = false;
  }
  busy = false;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});
submit(byId("new"));
`;
