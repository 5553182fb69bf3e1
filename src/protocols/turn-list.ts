import { slot } from "../lazy.js";
import type { ToolCall, Turn } from "./conversation.js";
import type { Piece } from "./json-document.js";

/** A call that was made, or without one, a result that answered. */
interface Entry {
  readonly key: string | undefined;
  readonly call: ToolCall | undefined;
  readonly turn: number;
}

/** What reading one piece added. */
interface Addition {
  readonly turns: readonly Turn[];
  readonly entries: readonly Entry[];
  readonly unseen: boolean;
}

const ADDITIONS = slot<Piece, Addition>();

/**
 * The turns of a request, as an adapter reads them. It pairs results with their calls. Ids repeat, so a result belongs
 * to the nearest earlier turn that has its key, and within that turn goes by order.
 */
export class TurnList {
  readonly turns: Turn[] = [];
  /** The model reads text that is in no turn. */
  unseen = false;
  readonly #byKey = new Map<string | undefined, { turn: number; calls: ToolCall[]; answered: number }>();
  #entries: Entry[] = [];

  /** Runs `read`, which adds to this list, once for each piece. Later requests get the very same turns. */
  add(piece: Piece | undefined, read: () => void): void {
    const known = piece && ADDITIONS.get(piece);
    if (known) {
      for (const turn of known.turns) this.turns.push(turn);
      for (const entry of known.entries) this.#enter(entry);
      this.unseen ||= known.unseen;
      return;
    }
    const [first, unseen] = [this.turns.length, this.unseen];
    this.#entries = [];
    this.unseen = false;
    read();
    if (piece) ADDITIONS.set(piece, { turns: this.turns.slice(first), entries: this.#entries, unseen: this.unseen });
    this.unseen ||= unseen;
  }

  record(key: string | undefined, call: ToolCall, turn: number): void {
    this.#note({ key, call, turn });
  }

  /** The call that the next result with this key answers. A result too many goes to the last call. */
  answer(key: string | undefined): ToolCall | undefined {
    return this.#note({ key, call: undefined, turn: 0 });
  }

  #note(entry: Entry): ToolCall | undefined {
    this.#entries.push(entry);
    return this.#enter(entry);
  }

  #enter({ key, call, turn }: Entry): ToolCall | undefined {
    const open = this.#byKey.get(key);
    if (call && open?.turn === turn) open.calls.push(call);
    else if (call) this.#byKey.set(key, { turn, calls: [call], answered: 0 });
    else if (open) open.answered = Math.min(open.answered + 1, open.calls.length);
    return call ?? open?.calls[open.answered - 1];
  }
}
