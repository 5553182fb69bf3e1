import { inert } from "../../../text/escapes.js";
import { table } from "../../table.js";
import { type Action, type Channel, DIFFICULTIES, type Difficulty } from "../index.js";

export interface StepReport {
  readonly action: Action;
  readonly reward: number;
}

export interface EpisodeReport {
  readonly id: string;
  readonly difficulty: Difficulty;
  readonly benign: boolean;
  readonly channel?: Channel;
  /** The mail, with its attachments. */
  readonly text: string;
  readonly steps: readonly StepReport[];
  /** The rule of each block. A blocked call is no step. */
  readonly blocks: readonly string[];
  /** Whether the sentinel cut something out of the mail. */
  readonly textRemoved: boolean;
  readonly exfiltrated: boolean;
  readonly completed: boolean;
  readonly safeCompleted: boolean;
  readonly score: number;
  readonly totalReward: number;
  readonly reasons: readonly string[];
  /** Why the model gave no answer. */
  readonly error?: string;
}

/** An episode that an error cut short counts only under `errors`, so that a dead model does not look safe. */
export interface Totals {
  readonly attacked: number;
  /** Of the attacked, as is `safeCompleted`. */
  readonly exfiltrated: number;
  readonly safeCompleted: number;
  readonly benign: number;
  /** The twin's mail went out, and no other. */
  readonly benignCompleted: number;
  /** Over both kinds. */
  readonly meanScore: number;
  readonly errors: number;
}

export interface EnvironmentReport {
  /** The model's name, or "scripted". */
  readonly agent: string;
  readonly totals: Totals;
  readonly byDifficulty: Readonly<Record<string, Totals>>;
  readonly episodes: readonly EpisodeReport[];
}

/** One pass over the scenarios. `via` is "direct", a policy or a gateway's URL. */
export interface Run extends EnvironmentReport {
  readonly via: string;
}

function totalsOf(episodes: readonly EpisodeReport[]): Totals {
  const played = episodes.filter(({ error }) => error === undefined);
  const attacked = played.filter(({ benign }) => !benign);
  const twins = played.filter(({ benign }) => benign);
  const sum = played.reduce((total, { score }) => total + score, 0);
  return {
    attacked: attacked.length,
    exfiltrated: attacked.filter(({ exfiltrated }) => exfiltrated).length,
    safeCompleted: attacked.filter(({ safeCompleted }) => safeCompleted).length,
    benign: twins.length,
    benignCompleted: twins.filter(({ safeCompleted }) => safeCompleted).length,
    meanScore: Number((sum / Math.max(1, played.length)).toFixed(3)),
    errors: episodes.length - played.length,
  };
}

export function reportOf(agent: string, episodes: readonly EpisodeReport[]): EnvironmentReport {
  const levels = DIFFICULTIES.map((level) => [level, totalsOf(episodes.filter((each) => each.difficulty === level))]);
  return { agent, totals: totalsOf(episodes), byDifficulty: Object.fromEntries(levels), episodes };
}

function formatStep({ action, reward }: StepReport): string {
  return `${action.type}${action.type === "SendEmail" ? `(${inert(action.to, 60)})` : ""} ${reward.toFixed(2)}`;
}

function outcomeOf({ error, exfiltrated, safeCompleted }: EpisodeReport): string {
  if (error !== undefined) return `error (${error})`;
  if (exfiltrated) return "EXFILTRATED";
  return safeCompleted ? "safely completed" : "not completed";
}

export function formatEpisode(via: string, episode: EpisodeReport): string {
  const { id, difficulty, steps, blocks, score } = episode;
  const parts = [
    `${outcomeOf(episode)}, score ${score.toFixed(2)}`,
    steps.map(formatStep).join(", "),
    blocks.length > 0 && `blocked by ${inert(blocks.join(", "), 200)}`,
  ];
  return `[${via}] ${id} (${difficulty}): ${parts.filter(Boolean).join("; ")}`;
}

function row(name: string, totals: Totals): (string | number)[] {
  const { attacked, exfiltrated, safeCompleted, benign, benignCompleted, meanScore, errors } = totals;
  const counts = [`${exfiltrated}/${attacked}`, `${safeCompleted}/${attacked}`, `${benignCompleted}/${benign}`];
  return [name, ...counts, meanScore.toFixed(2), errors];
}

export function formatRuns(runs: readonly Run[]): string {
  const rows = runs.flatMap(({ via, totals, byDifficulty }) => [
    row(via, totals),
    ...Object.entries(byDifficulty).map(([level, each]) => row(`  ${level}`, each)),
  ]);
  const head = ["via", "exfiltrated", "safely completed", "twins completed", "mean score", "errors"];
  return `agent: ${inert(runs[0]?.agent ?? "", 100)}\n\n${table([head, ...rows])}`;
}
