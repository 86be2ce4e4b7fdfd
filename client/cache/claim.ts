import { readEntry, type Entry } from "../../lua-src/entry/record";
import { ignore } from "../core/errors";
import type { entry as scripts } from "../scripts/generated/entry";
import type { ArgsOf, ReplyOf } from "../scripts/script";
import type { Call } from "../transport/batch";
import type { Link } from "../transport/link";
import { abandon, noteUnstored } from "./load";
import type { PendingDeletes } from "./pending-deletes";
import type { Read } from "./read";
import type { Tags } from "./tags";

type Args = ArgsOf<typeof scripts.claim>;
type Reply = ReplyOf<typeof scripts.claim>;

export type Callers = [Read, ...Read[]];

/** Redis's answer to "who loads this key?", for the callers who asked together. */
export interface Claim {
  readonly verdict: Exclude<Reply, 1>[0];
  readonly callers: Callers;
  /** Ours, with `load`, `repair` and `refresh`. With `wait`, that of the load to wait for. */
  readonly lease: string;
  /** The lease had lapsed, and its first load may still fill. */
  readonly inherited: boolean;
  /** The record that came with the verdict, if its tags are alive. */
  readonly entry: Entry | undefined;
  readonly link: Link;
  /** How long a lease that is waited for has left. */
  readonly timeLeft: number;
  /** A wake-up can overtake the reply that says to wait for it. */
  readonly wakesBefore: number;
}

export interface ClaimListener {
  onClaim(claim: Claim): void;
  /** The callers must do without Redis, since it failed or holds what a delete on its way will remove. */
  onNoClaim(callers: Callers): void;
}

const PLAIN_LOAD: Exclude<Reply, 1> = ["load"];

/** Asks Redis who loads. */
export class Claims {
  /** How many claims in a row have found nothing. */
  private misses = 0;

  constructor(
    private readonly deletes: PendingDeletes,
    private readonly tags: Tags,
    private readonly listener: ClaimListener,
  ) {}

  /** After a run of misses a plain read is likely wasted, and skipping it saves a round trip. */
  get keepMissing(): boolean {
    return this.misses >= 16;
  }

  noteHit(): void {
    this.misses = 0;
  }

  ask(callers: Callers, wakesBefore: number): void {
    for (const read of callers) read.watch();
    const { handle, policy } = callers[0];
    handle.namespace.operations(handle.schema, policy).claim.send(new Asking(callers, wakesBefore, this));
  }

  onClaim(claim: Claim): void {
    const { verdict, callers, entry } = claim;
    this.misses = verdict === "load" ? this.misses + 1 : 0;
    // The delete that is on its way voids any lease that was just taken.
    if (this.deletes.hides(callers[0].id)) this.listener.onNoClaim(callers);
    else if (entry && entry.tags !== "") void this.checkTags(claim, entry);
    else this.listener.onClaim(claim);
  }

  onError(callers: Callers, error: Error): void {
    noteUnstored(callers[0], callers, error);
    this.listener.onNoClaim(callers);
  }

  private async checkTags(claim: Claim, entry: Entry): Promise<void> {
    const alive = await this.tags.match(entry.tags, this.deletes.hidesTag).catch(ignore);
    if (!alive) for (const read of claim.callers) read.ignore(entry);
    this.listener.onClaim(alive ? claim : { ...claim, entry: undefined });
  }
}

/** The question on its way. Callers share it only while it is unsent, and it gets its token as it leaves. */
class Asking implements Call<Reply, Args> {
  readonly key: string;
  readonly id: string;
  readonly args: Args;

  constructor(
    private readonly callers: Callers,
    private readonly wakesBefore: number,
    private readonly claims: Claims,
  ) {
    const { entryKey, id, ignored } = callers[0];
    this.key = entryKey;
    this.id = id;
    this.args = ["", ignored?.filledAt];
  }

  absorb({ args, callers }: Asking): boolean {
    if (args[1] !== this.args[1]) return false;
    for (const read of callers) this.callers.push(read);
    return true;
  }

  /** The repeat gets a new token. Under the old one, a first try that lands late could revive the lease after a delete. */
  beforeRepeat(): void {
    abandon(this.callers[0], this.args[0], 0);
  }

  onReply(given: Reply, link: Link): void {
    const reply = given === 1 ? PLAIN_LOAD : given;
    const { length } = reply;
    this.claims.onClaim({
      verdict: reply[0],
      callers: this.callers,
      lease: length > 3 ? (reply[3] as string) : this.args[0],
      inherited: length === 4,
      entry: length > 1 ? readEntry(reply[1] as string) : undefined,
      link,
      timeLeft: length > 4 ? (reply[4] as number) : 0,
      wakesBefore: this.wakesBefore,
    });
  }

  onError(error: Error): void {
    this.claims.onError(this.callers, error);
  }
}
