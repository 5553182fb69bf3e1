import type { Store } from "../../store/store.js";
import type { Hold, PendingApproval } from "./types.js";

export interface Bounds {
  readonly perCaller: number;
  readonly total: number;
}

/** An approval as it was asked for. It never changes. */
export type Question = Omit<PendingApproval, "state" | "decidedAt" | "decidedBy" | "waiting">;
export type Standing = Omit<PendingApproval, keyof Question | "waiting">;

interface Stored {
  readonly question: Question;
  readonly seats: readonly string[];
}

/** Enough to follow an approval without reading its call again. */
export interface Ticket {
  readonly id: string;
  readonly expiresAt: number;
  readonly callKey: string;
}

/** An answer and a use outlive their approval, so that a replica whose clock is behind never finds it open again. */
const CLOCK_MARGIN_MS = 600_000;

/** Approvals in the store. Each step in the life of one is a claim of its own key, which only one replica can win. */
export class Records {
  readonly #all: Seats;

  constructor(
    private readonly store: Store,
    private readonly bounds: Bounds,
  ) {
    this.#all = new Seats(store, "all", bounds.total);
  }

  async find(binding: string): Promise<Ticket | undefined> {
    return (await this.store.get(this.#callKey(binding))) as Ticket | undefined;
  }

  /** Gives the ticket that stands, which is another's if a replica was quicker, or nothing if too many are pending. */
  async open(question: Question, binding: string, { caller, transient }: Hold): Promise<Ticket | undefined> {
    const { id, expiresAt } = question;
    const seats: string[] = [];
    let keep = false;
    try {
      for (const row of [new Seats(this.store, `of:${caller}`, this.bounds.perCaller), this.#all]) {
        const seat = await row.occupy(id, untilExpiry(question), transient);
        if (!seat) return await this.find(binding);
        seats.push(seat);
      }
      await this.store.set(`approval:${id}`, { question, seats } satisfies Stored, untilExpiry(question), {
        transient,
      });
      const callKey = this.#callKey(binding);
      // A claim that fails may yet have been written, and then the approval must be there to decide.
      keep = true;
      const ticket = (await this.store.claim(callKey, { id, expiresAt, callKey }, untilExpiry(question), {
        transient,
      })) as Ticket;
      keep = ticket.id === id;
      return ticket;
    } finally {
      if (!keep) await Promise.all([this.#vacate(seats, id), this.store.take(`approval:${id}`)]);
    }
  }

  async standing(id: string): Promise<Standing> {
    const answer = (await this.store.get(`approval-answer:${id}`)) as Standing | undefined;
    if (answer?.state !== "approved") return answer ?? { state: "pending" };
    return (await this.store.get(`approval-use:${id}`)) === undefined ? answer : { ...answer, state: "used" };
  }

  async get(id: string): Promise<PendingApproval | undefined> {
    const stored = await this.#stored(id);
    const waiting = (await this.store.get(`approval-wait:${id}`)) !== undefined;
    return stored && { ...stored.question, ...(await this.standing(id)), waiting };
  }

  /** A client waits for these. The sign lapses by itself, so a replica that dies leaves none. */
  async showWaiting(tickets: readonly Pick<Ticket, "id">[], ms: number): Promise<void> {
    await Promise.all(tickets.map(({ id }) => this.store.set(`approval-wait:${id}`, { version: 1 }, ms)));
  }

  async pending(): Promise<PendingApproval[]> {
    const seated = await Promise.all((await this.#all.occupants()).map((id) => this.get(id)));
    return seated
      .flatMap((each) => (each?.state === "pending" ? [each] : []))
      .sort((a, b) => a.createdAt - b.createdAt);
  }

  async answer(id: string, state: "approved" | "denied", decidedBy?: string): Promise<PendingApproval | undefined> {
    const stored = await this.#stored(id);
    if (!stored) return undefined;
    const answer: Standing = { state, decidedAt: Date.now(), decidedBy };
    await this.store.claim(`approval-answer:${id}`, answer, untilExpiry(stored.question) + CLOCK_MARGIN_MS);
    await this.#vacate(stored.seats, id);
    return this.get(id);
  }

  /** Takes granted approvals for `user`, a unique text. After false or a throw, `giveBack` frees those it got. */
  async use(tickets: readonly Ticket[], user: string): Promise<boolean> {
    // In one order, so that of two who want the same ones, one gets them all.
    for (const ticket of tickets.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
      const winner = await this.store.claim(`approval-use:${ticket.id}`, user, untilExpiry(ticket) + CLOCK_MARGIN_MS);
      if (winner !== user) return false;
    }
    // From here on, the same call asks anew.
    for (const { callKey } of tickets) await this.store.take(callKey);
    return true;
  }

  async giveBack(tickets: readonly Ticket[], user: string): Promise<void> {
    for (const ticket of tickets) {
      if ((await this.store.get(`approval-use:${ticket.id}`)) !== user) continue;
      await this.store.claim(ticket.callKey, ticket, untilExpiry(ticket));
      await this.store.take(`approval-use:${ticket.id}`);
    }
  }

  async #stored(id: string): Promise<Stored | undefined> {
    const stored = (await this.store.get(`approval:${id}`)) as Stored | undefined;
    return stored && untilExpiry(stored.question) > 0 ? stored : undefined;
  }

  async #vacate(seats: readonly string[], id: string): Promise<void> {
    for (const seat of seats) if ((await this.store.get(seat)) === id) await this.store.take(seat);
  }

  #callKey(binding: string): string {
    return `approval-call:${this.store.digest(binding)}`;
  }
}

export function untilExpiry({ expiresAt }: { readonly expiresAt: number }): number {
  return expiresAt - Date.now();
}

/** A fixed number of keys, each of which holds one id. Replicas claim them one by one, so the bound is exact. */
class Seats {
  readonly #keys: readonly string[];

  constructor(
    private readonly store: Store,
    name: string,
    count: number,
  ) {
    this.#keys = Array.from({ length: count }, (_, index) => `approval-seat:${name}:${index}`);
  }

  async occupants(): Promise<string[]> {
    return (await this.#read()).filter((id) => typeof id === "string");
  }

  /** Gives the seat's key, or nothing when all are taken. */
  async occupy(id: string, ttlMs: number, transient?: boolean): Promise<string | undefined> {
    const occupants = await this.#read();
    for (const key of this.#keys.filter((_, index) => occupants[index] === undefined)) {
      if ((await this.store.claim(key, id, ttlMs, { transient })) === id) return key;
    }
    return undefined;
  }

  #read(): Promise<unknown[]> {
    return Promise.all(this.#keys.map((key) => this.store.get(key)));
  }
}
