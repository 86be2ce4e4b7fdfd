// One question about a key for all the calls that ask it before it leaves.
import type { Call } from "./batch";
import type { Link } from "./link";

class Sharers implements Call {
  readonly key: string;
  readonly args: Call["args"];

  constructor(readonly calls: [Call, ...Call[]]) {
    ({ key: this.key, args: this.args } = calls[0]);
  }

  onReply(reply: unknown, link: Link): void {
    for (const call of this.calls) call.onReply(reply, link);
  }

  onError(error: Error): void {
    for (const call of this.calls) call.onError(error);
  }
}

const FIRST_SLOTS = 512;
/** So that nobody can choose keys that collide. */
const SEED = Math.floor(Math.random() * 2 ** 30);

function hashOf(text: string): number {
  let hash = SEED;
  for (let at = 0; at < text.length; at++)
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1) ^ (hash >>> 15);
  return hash ^ (hash >>> 16);
}

/** Finds keys among an operation's unsent calls. A `Map` would cost a tenth of a hit, so this is a hash table by hand. */
export class UnsentKeys {
  /** Pairs of a hash and a call's place, counted from 1. At most a quarter of them are in use. */
  private slots = new Int32Array(2 * FIRST_SLOTS);
  private inUse = false;

  /** Joins the call to an unsent one of its key, or else notes that it is about to be added to `unsent`. */
  join(call: Call, unsent: Call[]): boolean {
    // A lone call is never indexed.
    if (unsent.length === 0) return false;
    if (!this.inUse) {
      this.inUse = true;
      this.place(unsent[0] as Call, []);
    }
    return this.place(call, unsent);
  }

  private place(call: Call, unsent: Call[]): boolean {
    if (unsent.length * 8 > this.slots.length) this.grow();
    const { slots } = this;
    const hash = hashOf(call.id ?? call.key);
    for (let at = (hash << 1) & (slots.length - 1); ; at = (at + 2) & (slots.length - 1)) {
      const place = (slots[at + 1] as number) - 1;
      if (place < 0) {
        slots[at] = hash;
        slots[at + 1] = unsent.length + 1;
        return false;
      }
      const first = unsent[place] as Call;
      if (slots[at] !== hash || first.key !== call.key) continue;
      if (first.absorb) {
        if (!first.absorb(call)) continue;
      } else if (first instanceof Sharers) first.calls.push(call);
      else unsent[place] = new Sharers([first, call]);
      return true;
    }
  }

  clear(): void {
    if (!this.inUse) return;
    this.inUse = false;
    if (this.slots.length > 2 * FIRST_SLOTS) this.slots = new Int32Array(2 * FIRST_SLOTS);
    else this.slots.fill(0);
  }

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(4 * old.length));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = ((old[from] as number) << 1) & (slots.length - 1);
      while (slots[at + 1] !== 0) at = (at + 2) & (slots.length - 1);
      slots[at] = old[from] as number;
      slots[at + 1] = old[from + 1] as number;
    }
  }
}
