import { type Store, writing } from "../../store/store.js";
import { Holding } from "./hold.js";
import { type Bounds, Records } from "./records.js";
import type { Approvals } from "./types.js";
import { Webhook, type WebhookSettings } from "./webhook.js";

const DEFAULT_BOUNDS: Bounds = { perCaller: 20, total: 200 };

interface ApprovalOptions {
  readonly store: Store;
  readonly webhook?: WebhookSettings;
  /** How many approvals may await an answer. */
  readonly bounds?: Bounds;
}

export function createApprovals({ store, webhook: settings, bounds = DEFAULT_BOUNDS }: ApprovalOptions): Approvals {
  const records = new Records(writing(store, { rank: "approval" }), bounds);
  const webhook = settings && new Webhook(settings);
  const closing = new AbortController();
  return {
    list: () => records.pending(),
    get: (id) => records.get(id),
    decide: (id, answer, by) => records.answer(id, answer === "approve" ? "approved" : "denied", by),
    hold: (hold) => new Holding(hold, { records, webhook, closing: closing.signal }).run(),
    async close() {
      closing.abort();
      await webhook?.close();
    },
  };
}
