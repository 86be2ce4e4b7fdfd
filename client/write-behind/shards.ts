import { hash } from "node:crypto";
import { backlogKey } from "../../lua-src/runtime/names";
import type { WriteBehindStats } from "../api/write-behind";
import { RedisRefusedError } from "../core/errors";
import { newToken } from "../core/token";
import type { Instance } from "../instance";
import { behind } from "../scripts/generated/behind";
import { primaryAt, type Primary } from "../transport/safeguards";
import { rowOf, type QueuedRow } from "./rows";

export const BACKLOG_SHARDS = 16;
/** A command reads each of its shards once, so it pays to carry several rows for each. */
export const ROWS_PER_COMMAND = 8 * BACKLOG_SHARDS;

/** The reply of `behind.inspect`. */
export interface ShardState {
  readonly key: string;
  readonly pending: number;
  readonly setAside: number;
  readonly bytes: number;
  readonly pendingFor: number;
  readonly asideFor: number;
  readonly leaseLeft: number;
  readonly head: number;
  readonly tail: number;
  readonly deferrals: number;
}

/** What an update starts from: the reply of `behind.reserve`. */
export interface Reservation {
  readonly id: string;
  readonly token: string;
  readonly barred: boolean;
  readonly row: QueuedRow | undefined;
  readonly receipt: string;
  readonly primary: Primary;
}

/** The Redis keys that hold one cache's backlog, and the ways to read them. */
export class BacklogShards {
  readonly keys: string[];
  readonly bar;
  private readonly topology;
  private readonly reserving;
  private readonly inspecting;
  private readonly peeking;
  private readonly listing;

  constructor({ prefix, transport }: Instance, cache: string) {
    this.keys = Array.from({ length: BACKLOG_SHARDS }, (_, index) =>
      backlogKey(prefix, cache, index.toString(16)),
    );
    this.topology = transport.topology;
    this.bar = transport.prepare(behind.bar, undefined);
    this.reserving = transport.prepare(behind.reserve, undefined);
    this.inspecting = transport.prepare(behind.inspect, undefined);
    this.peeking = transport.prepare(behind.peek, undefined);
    this.listing = transport.prepare(behind.listAside, undefined);
  }

  keyOf(id: string): string {
    return this.keys[parseInt(hash("sha1", id).charAt(0), 16)] as string;
  }

  async inspect(key: string): Promise<ShardState> {
    const [pending, setAside, bytes, pendingFor, asideFor, leaseLeft, head, tail, deferrals] =
      await this.inspecting.call(key);
    return { key, pending, setAside, bytes, pendingFor, asideFor, leaseLeft, head, tail, deferrals };
  }

  async peek(id: string): Promise<QueuedRow | undefined> {
    const shard = this.keyOf(id);
    const reply = await this.peeking.call(shard, id);
    return reply ? rowOf(shard, reply) : undefined;
  }

  async reserve(id: string, keepFor: number): Promise<Reservation> {
    const shard = this.keyOf(id);
    const args: [string, string, number] = [id, newToken(), keepFor];
    // Under the old token, a first try that lands late would restore a reservation that a change has voided.
    const beforeRepeat = (): void => void (args[1] = newToken());
    const [[verdict, receipt, row], link] = await this.reserving.callAt(shard, args, beforeRepeat);
    const primary = primaryAt(this.topology, link);
    return {
      id,
      token: args[1],
      barred: verdict === "barred",
      row: row && rowOf(shard, row),
      receipt,
      primary,
    };
  }

  async *setAside(): AsyncGenerator<QueuedRow[]> {
    for (const shard of this.keys) {
      // Rows that fail again go to the back, where a walk without an end would keep meeting them.
      let left = (await this.inspect(shard)).setAside;
      for (let cursor = 0; left > 0;) {
        const [next, rows] = await this.listing.call(shard, cursor);
        yield rows.map((reply) => rowOf(shard, reply));
        left = next === 0 ? 0 : left - rows.length;
        cursor = next;
      }
    }
  }

  async stats(): Promise<WriteBehindStats> {
    const all = await Promise.all(this.keys.map((key) => this.inspect(key).catch(skipUnreadable)));
    const states = all.filter((state) => state !== undefined);
    const sum = (name: "pending" | "setAside" | "bytes"): number =>
      states.reduce((total, state) => total + state[name], 0);
    return {
      pending: sum("pending"),
      setAside: sum("setAside"),
      bytes: sum("bytes"),
      oldestMs: Math.max(0, ...states.map((state) => state.pendingFor)),
      unreadableShards: BACKLOG_SHARDS - states.length,
    };
  }
}

function skipUnreadable(error: unknown): undefined {
  if (error instanceof RedisRefusedError && error.message.includes("UNREADABLE")) return undefined;
  throw error;
}
