import { BacklogFullError, UpdateUnconfirmedError } from "../api/write-behind";
import type { CacheAccess } from "../contracts";
import { Context } from "../core/context";
import { ignore, InvalidArgumentError, RedisRefusedError, RedisUnavailableError } from "../core/errors";
import type { CacheKey } from "../core/input";
import type { Worker } from "../core/key-order";
import { plainId } from "../core/keys";
import { monotonic } from "../core/time";
import { newToken } from "../core/token";
import { behind } from "../scripts/generated/behind";
import type { Link } from "../transport/link";
import type { Backlog } from "./backlog";
import { Durability } from "./durability";
import type { BehindSettings } from "./options";
import { BACKLOG_SHARDS, ROWS_PER_COMMAND, type Reservation } from "./shards";

interface Write {
  readonly apply: () => Promise<void>;
  readonly resolve: (outcome: Promise<void>) => void;
}

/** Only the last value matters, so writes that wait for the same key are replaced by the last, and share its outcome. */
const LAST_WINS: Worker<Write> = {
  joins: () => true,
  run(writes, done) {
    const outcome = (writes.at(-1) as Write).apply();
    for (const { resolve } of writes) resolve(outcome);
    outcome.then(done, done);
  },
};

const ASK_AGAIN_AFTER = 50;
/** Ends a write-through, so that it stores nothing. */
const NOT_QUEUED = new Error("The key has changed");

type KeyType = "string" | "number" | "bigint";

/** A write-through whose database is the backlog, so that the entry follows each change as it would a row. */
export class BacklogWriter {
  readonly durability: Durability;
  private readonly put;
  private readonly update;

  constructor(
    readonly backlog: Backlog,
    readonly cache: CacheAccess,
    settings: BehindSettings,
  ) {
    const { transport } = backlog.instance;
    this.durability = new Durability(backlog.instance, settings.acceptLoss);
    const mostRows = Math.floor(settings.maxBacklog / BACKLOG_SHARDS);
    const mostBytes = Math.floor(settings.maxBacklogBytes / BACKLOG_SHARDS);
    const { schema } = cache.reader;
    const limits = { schema, mostRows, mostBytes };
    this.put = transport.prepare(behind.put, limits, { mostKeys: ROWS_PER_COMMAND });
    this.update = transport.prepare(behind.update, limits, { mostKeys: ROWS_PER_COMMAND });
  }

  /** `undefined` deletes. Throws at once on bad input, where it fails no other caller's write. */
  write(key: CacheKey, value: unknown): Promise<void> {
    const id = plainId(key, "A write-behind key");
    const payload = this.cache.payloadOf(key, value);
    const context = new Context("BreakwaterWrite");
    const queue = async (shard: string): Promise<Link> => {
      const [[verdict], link] = await this.put.callAt(shard, [
        id,
        typeof key as KeyType,
        newToken(),
        payload,
      ]);
      if (verdict === "full") throw new BacklogFullError(this.backlog.name, id);
      return link;
    };
    const apply = (): Promise<void> => context.runInAsyncScope(() => this.apply(key, id, payload, queue));
    const written = new Promise<void>((resolve) => this.backlog.order.add(id, LAST_WINS, { apply, resolve }));
    this.backlog.instance.life.calls.track(written);
    return written;
  }

  /**
   * Writes a value that was made from what `reservation` read, and resolves to `false` if the key has changed since.
   * `onAnswer` is called once Redis has decided. If its answer is lost, it is asked until `deadline`.
   */
  async writeIfUnchanged(
    key: CacheKey,
    payload: string,
    reservation: Reservation,
    deadline: number,
    onAnswer: () => void,
  ): Promise<boolean> {
    const { id, token, row } = reservation;
    const { name } = this.backlog;
    const state = { queued: false };
    const queue = async (shard: string): Promise<Link> => {
      const [verdict, link] = await this.update
        .callAt(shard, [id, typeof key as KeyType, token, payload, row?.version ?? 0])
        .catch((error: unknown) => this.findOut(reservation, deadline, error));
      onAnswer();
      if (verdict === "full") throw new BacklogFullError(name, id);
      if (verdict !== "queued") throw NOT_QUEUED;
      state.queued = true;
      return link;
    };
    try {
      await this.apply(key, id, payload, queue);
      return true;
    } catch (error) {
      if (error === NOT_QUEUED) return false;
      throw state.queued ? new UpdateUnconfirmedError(name, id, error) : error;
    }
  }

  /** A command that has failed can no longer land, so its receipt tells for good whether it did. */
  private async findOut(
    before: Reservation,
    deadline: number,
    cause: unknown,
  ): Promise<["queued" | "conflict", Link]> {
    if (cause instanceof RedisRefusedError || cause instanceof InvalidArgumentError) throw cause;
    const { shards, instance, name } = this.backlog;
    while (cause instanceof RedisUnavailableError) {
      const now = await shards.reserve(before.id, 0).catch(ignore);
      if (now?.receipt === before.token) return ["queued", now.primary.link];
      // A successor may lack the receipt of an update that a flusher has already taken to the database.
      if (now?.receipt === before.receipt && now.primary === before.primary)
        return ["conflict", now.primary.link];
      if (now || monotonic() >= deadline || !(await instance.scheduler.sleep(ASK_AGAIN_AFTER))) break;
    }
    throw new UpdateUnconfirmedError(name, before.id, cause);
  }

  private async apply(
    key: CacheKey,
    id: string,
    payload: string,
    queue: (shard: string) => Promise<Link>,
  ): Promise<void> {
    const { cache, backlog } = this;
    const shard = backlog.shards.keyOf(id);
    await this.durability.checkShard(shard);
    let queued: Promise<void> | undefined;
    let secured: Promise<void> | undefined;
    // Replicas are waited for while the entry is stored.
    const secure = (link: Link): void => {
      (secured = this.durability.secure(link, shard)).catch(ignore);
    };
    try {
      await cache.writeThrough(key, payload, () => (queued = queue(shard).then(secure)));
    } catch (error) {
      // Once the change is queued the entry does not matter: it holds no value, and misses find the change.
      if (!queued) throw error;
      await queued;
    }
    backlog.changed();
    await secured;
  }
}
