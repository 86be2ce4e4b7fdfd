import { hash } from "node:crypto";
import type { Core } from "../core/core";
import { RedisRefusedError } from "../errors";
import { behind } from "../scripts/generated/behind";
import type { Operation } from "../scripts/operation";
import { rowOf, type Row, type RowReply } from "./rows";
import type { WriteBehindStats } from "./types";

export const SHARDS = 16;

type Counts = [number, number, number, number, number, number, number, number, number];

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

/** The Redis keys that hold one cache's backlog, and the ways to read them. */
export class Shards {
  readonly keys: string[];
  private readonly keyPrefix: string;
  private readonly inspecting: Operation<[], Counts>;
  private readonly peeking: Operation<[string], RowReply | null>;
  private readonly listing: Operation<[number], [number, RowReply[]]>;

  constructor({ prefix, runner }: Core, cache: string) {
    this.keyPrefix = `${prefix}w:${cache}:`;
    this.keys = Array.from({ length: SHARDS }, (_, index) => this.keyPrefix + index.toString(SHARDS));
    this.inspecting = runner.prepare(behind.inspect, undefined);
    this.peeking = runner.prepare(behind.peek, undefined);
    this.listing = runner.prepare(behind.listAside, undefined);
  }

  keyOf(id: string): string {
    return this.keyPrefix + hash("sha1", id).charAt(0);
  }

  async inspect(key: string): Promise<ShardState> {
    const [pending, setAside, bytes, pendingFor, asideFor, leaseLeft, head, tail, deferrals] =
      await this.inspecting.call(key);
    return { key, pending, setAside, bytes, pendingFor, asideFor, leaseLeft, head, tail, deferrals };
  }

  async peek(id: string): Promise<Row | undefined> {
    const shard = this.keyOf(id);
    const reply = await this.peeking.call(shard, id);
    return reply ? rowOf(shard, reply) : undefined;
  }

  async *setAside(): AsyncGenerator<Row[]> {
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
      unreadableShards: SHARDS - states.length,
    };
  }
}

function skipUnreadable(error: unknown): undefined {
  if (error instanceof RedisRefusedError && error.message.includes("UNREADABLE")) return undefined;
  throw error;
}
