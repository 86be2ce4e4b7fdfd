import { LRUCache } from "lru-cache";
import { cacheChannel, entryKey, tagKey } from "../../lua-src/runtime/names";
import { Counters } from "../api/cache";
import { newToken } from "../core/token";
import type { Instance } from "../instance";
import { entry } from "../scripts/generated/entry";
import type { ArgsOf } from "../scripts/script";
import type { OperationOf } from "../transport/operation";
import { leaseFor, staleFor, type Policy } from "./policy";

/** The scripts whose settings depend on a call's options. */
export interface EntryOperations {
  readonly claim: OperationOf<typeof entry.claim>;
  readonly fill: OperationOf<typeof entry.fill>;
  readonly set: OperationOf<typeof entry.set>;
  readonly finishWrite: OperationOf<typeof entry.finishWrite>;
}

const ORDERED = { ordered: true };
/** The options that go into those settings, beside the length of a lease. */
const SENT = ["jitter", "notFoundTtl", "staleWhileRevalidate", "staleIfError", "refreshAhead"] as const;

/** Each call with options, and each scope, has a policy of its own. */
function sendsAlike(one: Policy, other: Policy): boolean {
  return one.loadTimeout === other.loadTimeout && SENT.every((name) => one[name] === other[name]);
}

/** One cache name's place in Redis: its keys, the scripts that work on them, and the counts of that work. */
export class Namespace {
  /** An entry's key is this and its id, which is the user's key as text. */
  readonly entryPrefix: string;
  readonly tagPrefix: string;
  readonly channel: string;
  readonly counters = new Counters();
  readonly renew;
  readonly hold;
  readonly abandon;
  readonly forget;
  readonly delete;
  readonly markStale;
  readonly beginWrite;
  private readonly bySettings = new LRUCache<string, EntryOperations>({ max: 32 });
  private latest: { schema: string; policy: Policy; operations: EntryOperations } | undefined;

  constructor(
    readonly instance: Instance,
    readonly name: string,
  ) {
    const { prefix, transport } = instance;
    const channel = (this.channel = cacheChannel(prefix, name));
    this.entryPrefix = entryKey(prefix, name, "");
    this.tagPrefix = tagKey(prefix, name, "");
    this.renew = transport.prepare(entry.renew, undefined);
    this.hold = transport.prepare(entry.hold, { channel });
    this.forget = transport.prepare(entry.forget, { channel }, ORDERED);
    this.abandon = transport.prepare(entry.abandon, { channel });
    this.delete = transport.prepare(entry.delete, { channel }, ORDERED);
    this.markStale = transport.prepare(entry.markStale, { channel }, ORDERED);
    this.beginWrite = transport.prepare(entry.beginWrite, { channel }, ORDERED);
  }

  /** Calls with equal settings get the same operations, and so share commands. */
  operations(schema: string, policy: Policy): EntryOperations {
    const { latest } = this;
    if (latest?.schema === schema && (latest.policy === policy || sendsAlike(latest.policy, policy)))
      return latest.operations;
    const settings = [schema, ...SENT.map((name) => policy[name]), leaseFor(policy)].join();
    const operations = this.bySettings.get(settings) ?? this.prepare(schema, policy);
    this.bySettings.set(settings, operations);
    this.latest = { schema, policy, operations };
    return operations;
  }

  noteRefusedFill(key: string, error: unknown): void {
    this.counters.fillsRefused++;
    this.instance.events.emit("fillRefused", { cache: this.name, key, error });
  }

  private prepare(schema: string, policy: Policy): EntryOperations {
    const { jitter, notFoundTtl, staleWhileRevalidate, staleIfError, refreshAhead } = policy;
    const reading = { schema, staleWhileRevalidate, staleIfError, refreshAhead, leaseFor: leaseFor(policy) };
    const storing = { schema, channel: this.channel, jitter, notFoundTtl, staleFor: staleFor(policy) };
    const { transport } = this.instance;
    return {
      claim: transport.prepare(entry.claim, reading, { shares: true, complete: issueLeases }),
      fill: transport.prepare(entry.fill, storing),
      set: transport.prepare(entry.set, storing, ORDERED),
      finishWrite: transport.prepare(entry.finishWrite, storing, ORDERED),
    };
  }
}

/**
 * A token need only be new to its key, and keys that share one make shorter commands. Two claims of a key
 * travel together only if they ignore different records.
 */
function issueLeases(claims: readonly { readonly args: ArgsOf<typeof entry.claim> }[]): void {
  const token = newToken();
  for (const { args } of claims) args[0] = args[1] === undefined ? token : newToken();
}
