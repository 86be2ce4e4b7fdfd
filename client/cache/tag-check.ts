import { unescape } from "node:querystring";
import { isTrustedToken } from "../../lua-src/tag/token";
import { NO_ARGS, type Call } from "../transport/batch";
import type { Link } from "../transport/link";
import { forEachPair, NO_TAGS } from "./labels";
import type { Namespace } from "./namespace";

/** Whether a delete of the tag is on its way. */
export type Hidden = (name: string) => boolean;

export interface TagListener {
  onTags(alive: boolean): void;
  onError(error: Error): void;
}

/**
 * Finds out whether a record's tags all still have their tokens, and none is hidden before or after it is read. The tags
 * that are known `ahead` are read at once, beside the record, which saves a round trip.
 */
export class TagCheck {
  private readonly readings: TokenReading[] = [];
  /** Those of the record's own tags, once it is known. */
  private needed: TokenReading[] | undefined;
  private listeners: TagListener[] = [];
  private unanswered = 0;

  constructor(
    private readonly namespace: Namespace,
    private readonly hidden: Hidden,
    ahead = NO_TAGS,
  ) {
    for (const name of ahead) this.read(name, encodeURIComponent(name));
  }

  /** Further listeners must give the same label. Each may be told before this returns. */
  judge(label: string, listener: TagListener): void {
    if (!this.needed) {
      const ahead = this.readings.slice();
      const needed: TokenReading[] = [];
      forEachPair(label, (encoded, token) => {
        const fits = (each: TokenReading | undefined): boolean =>
          each?.encoded === encoded && each.recorded === undefined;
        // They usually stand in the same order.
        const known = fits(ahead[needed.length]) ? ahead[needed.length] : ahead.find(fits);
        const reading = known ?? this.read(unescape(encoded), encoded);
        reading.recorded = token;
        needed.push(reading);
      });
      this.needed = needed;
    }
    this.listeners.push(listener);
    this.tellIfKnown();
  }

  onAnswer(): void {
    this.unanswered--;
    this.tellIfKnown();
  }

  private read(name: string, encoded: string): TokenReading {
    const { tagPrefix, instance } = this.namespace;
    const reading = new TokenReading(tagPrefix + name, name, encoded, this.hidden(name), this);
    this.readings.push(reading);
    this.unanswered++;
    instance.transport.get.send(reading);
    return reading;
  }

  private tellIfKnown(): void {
    const { needed, listeners } = this;
    if (!needed || this.unanswered > 0) return;
    this.listeners = [];
    const failure = needed.find((each) => each.failure)?.failure;
    const alive = needed.every(
      ({ id, token, recorded, wasHidden }) => token === recorded && !wasHidden && !this.hidden(id),
    );
    for (const listener of listeners) {
      if (failure) listener.onError(failure);
      else listener.onTags(alive);
    }
  }
}

/** One tag's key in a batched `MGET`. Its `id` is the tag's name. */
class TokenReading implements Call<string | null, []> {
  readonly args = NO_ARGS;
  /** What the record says that the token was. */
  recorded: string | undefined;
  /** What it is now, if it has one that can be trusted. */
  token: string | undefined;
  failure: Error | undefined;

  constructor(
    readonly key: string,
    readonly id: string,
    readonly encoded: string,
    readonly wasHidden: boolean,
    private readonly check: TagCheck,
  ) {}

  onReply(token: string | null, link: Link): void {
    if (token !== null && isTrustedToken(token, link.notBefore)) this.token = token;
    this.check.onAnswer();
  }

  onError(error: Error): void {
    this.failure = error;
    this.check.onAnswer();
  }
}
