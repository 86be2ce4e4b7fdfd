import {
  copiesIn,
  filterIn,
  JSON_DUTY,
  PENDING_DUTY,
  readDuties,
  READING_LASTS,
  type Duty,
} from "../../lua-src/definition/record";
import { definitionKey } from "../../lua-src/runtime/names";
import { UnknownDutyError } from "../api/cache";
import { checkPlain } from "../codec/plain";
import type { CacheFeatures, KeyFilter, PendingChanges } from "../contracts";
import { ClosedError, ignore } from "../core/errors";
import { isScoped } from "../core/keys";
import { monotonic } from "../core/time";
import { definition as scripts } from "../scripts/generated/definition";
import type { Link } from "../transport/link";
import type { Namespace } from "./namespace";

/** Covers the clocks' grain. */
const MARGIN = 5;

/** What the duties of a cache come to. */
export interface Duties {
  /** How many copies a change must drop. */
  readonly copies: number;
  /** What a change must add its key to, since the row may be new. */
  readonly filters: readonly KeyFilter[];
  /** What a miss must ask before it loads. */
  readonly pendingChanges: PendingChanges | undefined;
  /** Whether other languages read its values. */
  readonly plainJson: boolean;
  /** A duty that this version cannot do. */
  readonly unknown: string | undefined;
  /** Whether a change has anything to do or to refuse after its script. */
  readonly bindChanges: boolean;
}

/** A duty as Redis has it. */
interface Declared {
  readonly since: number;
  /** From when everyone does it, on the monotonic clock. */
  readonly inForceAt: number;
}

/**
 * The duties of anyone who touches a cache: those that this process's handles bring, and those that others have
 * declared in Redis. Nobody acts on a reading that is more than a second old, so a second after its declaration a
 * duty is done by all, and only then is it relied on.
 */
export class Definition {
  duties: Duties = {
    copies: 1,
    filters: [],
    pendingChanges: undefined,
    plainJson: false,
    unknown: undefined,
    bindChanges: false,
  };
  private readonly key: string;
  private readonly declaring;
  /** With the filter, for a duty that names one. */
  private readonly own = new Map<string, KeyFilter | undefined>();
  /** Kept while the key is missing, since it may have been lost. */
  private listed: readonly string[] = [];
  private declared = new Map<string, Declared>();
  /** When each of our own duties was last seen to have been declared. */
  private readonly ownSince = new Map<string, number>();
  private readonly undelivered = new Map<string, Promise<void>>();
  private record: string | null | undefined;
  /** When the latest reading that has been answered was asked for. */
  private readAt = -Infinity;
  private reading: { readonly askedAt: number; readonly done: Promise<Error | undefined> } | undefined;

  constructor(
    private readonly namespace: Namespace,
    private readonly features: CacheFeatures,
  ) {
    const { prefix, transport } = namespace.instance;
    this.key = definitionKey(prefix, namespace.name);
    this.declaring = transport.prepare(scripts.declare, undefined);
    this.readAhead();
  }

  /** Whether it has been read at all. */
  get known(): boolean {
    return this.readAt > -Infinity;
  }

  /** Takes on a duty, and asks it of everybody else. */
  declare(duty: string, filter?: KeyFilter): void {
    if (this.own.has(duty)) return;
    this.own.set(duty, filter);
    this.sumUp();
    if (!this.declared.has(duty)) this.send(duty).catch(ignore);
  }

  /** Call just before sending a command, so that the reading travels with it and `confirm` need not wait. */
  readAhead(now = monotonic()): void {
    if (now - (this.reading?.askedAt ?? this.readAt) >= READING_LASTS / 2) void this.read(now);
  }

  /**
   * Call after a command's reply, before acting on `duties`. `undefined` if they are up to date. Otherwise it
   * resolves when they are, or to the reason why the definition cannot be read.
   */
  confirm(now = monotonic()): Promise<Error | undefined> | undefined {
    if (now - this.readAt < READING_LASTS) return undefined;
    return this.reading && now - this.reading.askedAt < READING_LASTS ? this.reading.done : this.read(now);
  }

  checkDuties(): void {
    if (this.duties.unknown !== undefined)
      throw new UnknownDutyError(this.namespace.name, this.duties.unknown);
  }

  /** Throws if the cache is plain JSON, and the payload is not. */
  checkPayload(payload: string): void {
    if (this.duties.plainJson) checkPlain(payload);
  }

  /** Whether everybody does this duty. */
  inForce(duty: string, now = monotonic()): boolean {
    return now - this.readAt < READING_LASTS && now >= (this.declared.get(duty)?.inForceAt ?? Infinity);
  }

  /** For what cannot do without the duty meanwhile. Rejects if Redis fails. */
  async untilInForce(duty: string): Promise<void> {
    this.readAhead();
    while (!this.inForce(duty)) {
      const failure = await this.confirm();
      if (failure) throw failure;
      const inForceAt = this.declared.get(duty)?.inForceAt;
      if (inForceAt === undefined) await this.send(duty);
      else if (
        inForceAt > monotonic() &&
        !(await this.namespace.instance.scheduler.sleep(inForceAt - monotonic()))
      )
        throw new ClosedError();
    }
  }

  /** Never rejects: a cache works without its duties in force, if with less protection. */
  async settled(): Promise<void> {
    await Promise.allSettled([...this.own.keys()].map((duty) => this.untilInForce(duty)));
  }

  private read(askedAt: number): Promise<Error | undefined> {
    const answered = (failure?: Error): Error | undefined => {
      if (this.reading?.askedAt === askedAt) this.reading = undefined;
      return failure;
    };
    const done = this.namespace.instance.transport.get.callAt(this.key, []).then(([record, link]) => {
      this.adopt(record, link, askedAt);
      return answered();
    }, answered);
    this.reading = { askedAt, done };
    return done;
  }

  private send(duty: string): Promise<void> {
    let sent = this.undelivered.get(duty);
    if (sent) return sent;
    const askedAt = monotonic();
    sent = this.declaring
      .callAt(this.key, [duty])
      .finally(() => this.undelivered.delete(duty))
      .then(([record, link]) => this.adopt(record, link, askedAt));
    this.undelivered.set(duty, sent);
    this.namespace.instance.life.track(sent);
    return sent;
  }

  private adopt(record: string | null, link: Link, askedAt: number): void {
    this.readAt = Math.max(this.readAt, askedAt);
    if (record !== this.record) {
      this.record = record;
      const duties =
        record === null ? [] : (readDuties(record) ?? [{ name: "a definition of another format", since: 0 }]);
      this.declared = new Map(duties.map((duty) => [duty.name, this.declaredOf(duty, link)]));
      if (record !== null) this.listed = [...this.declared.keys()];
      this.sumUp();
    }
    for (const [duty, filter] of this.own) {
      const since = this.declared.get(duty)?.since;
      if (since === undefined) {
        if (!this.namespace.instance.life.closing) this.send(duty).catch(ignore);
        continue;
      }
      // It was lost or retired for a while, in which others did not add their keys.
      if (since !== (this.ownSince.get(duty) ?? since)) filter?.distrust(since);
      this.ownSince.set(duty, since);
    }
  }

  private declaredOf({ name, since }: Duty, link: Link): Declared {
    const known = this.declared.get(name);
    if (known?.since === since) return known;
    const left = Math.min(since + READING_LASTS - link.clock.earliest(), READING_LASTS);
    return { since, inForceAt: monotonic() + left + MARGIN };
  }

  private sumUp(): void {
    const { features, namespace } = this;
    const filters: KeyFilter[] = [];
    let [copies, pending, plainJson] = [1, false, false];
    let unknown: string | undefined;
    for (const duty of new Set([...this.own.keys(), ...this.listed])) {
      const [count, filter] = [copiesIn(duty), filterIn(duty)];
      if (count !== undefined) copies = Math.max(copies, count);
      else if (filter !== undefined) filters.push(this.own.get(duty) ?? features.filterNamed(filter));
      else if (duty === JSON_DUTY) plainJson = true;
      else if (duty === PENDING_DUTY) pending = true;
      else unknown = duty;
    }
    const pendingChanges = pending ? features.pendingChanges(namespace.name) : undefined;
    const bindChanges = copies > 1 || filters.length > 0 || unknown !== undefined;
    this.duties = { copies, filters, pendingChanges, plainJson, unknown, bindChanges };
  }
}

export function addToFilters({ filters }: Duties, id: string): Promise<unknown> | undefined {
  return filters.length === 0 || isScoped(id)
    ? undefined
    : Promise.all(filters.map((filter) => filter.remember(id)));
}
