import { unescape } from "node:querystring";
import { type Entry, isNotFound, NOT_FOUND, TOMBSTONE } from "../../../lua-src/entry/record";
import { Shards } from "../../behind/shards";
import { tagPair, tagPairs, Tags } from "../../cache/tags";
import type { Core } from "../../core/core";
import { messageOf } from "../errors";
import { type Layers, layersOf } from "../layers";
import { complain } from "../output";
import { type Value, valueOf } from "./value";

export type State =
  | "fresh"
  | "stale"
  | "not-found"
  | "loading"
  | "writing"
  | "deleted"
  | "tag-deleted"
  | "restored"
  | "absent"
  | "unknown-format";

/** Times are milliseconds on Redis's clock. What is left of one that has passed is negative. */
export interface EntryReport extends Partial<Value> {
  redisKey: string;
  node: string;
  state: State;
  keptForMs?: number;
  ageMs?: number;
  freshForMs?: number;
  schema?: string;
  version?: { value: string; bindsForMs: number };
  lease?: { holder: string; state: string; ageMs: number; timeLeftMs: number };
  writers?: { overlapped: boolean; members: { holder: string; timeLeftMs: number }[] };
  tags?: { name: string; alive: boolean }[];
  /** A write-behind change that the database does not have yet. A miss reads it, and does not load. */
  pendingChange?: Value & { version: number; deleted: boolean; failure?: string };
  /** Of a key that cannot be read. */
  found?: { type: string; beginning?: string };
}

const LEASE_STATES: Record<string, string> = { h: "held", w: "awaited", f: "backing-off" };
const SHOWN_OF_UNKNOWN = 80;

/** Writes nothing: it takes no lease and starts no refresh. */
export async function inspectEntry(core: Core, cache: string, key: string): Promise<EntryReport> {
  return { ...(await readKey(core, cache, key)), pendingChange: await pendingOf(core, cache, key) };
}

async function pendingOf(core: Core, cache: string, key: string): Promise<EntryReport["pendingChange"]> {
  const row = await new Shards(core, cache).peek(key).catch((error: unknown) => {
    // The shard may be on another node, whose trouble must not hide the entry.
    complain(`Cannot look for a write-behind change: ${messageOf(error)}`);
  });
  if (!row) return undefined;
  const { version, payload, failure } = row;
  return { version, deleted: isNotFound(payload), failure: failure || undefined, ...valueOf(payload) };
}

async function readKey(core: Core, cache: string, key: string): Promise<EntryReport> {
  const redisKey = `${core.prefix}e:${cache}:${key}`;
  const [raw, link] = await core.runner.get.callAt(redisKey);
  const now = Math.ceil(link.repliedAt);
  const ask = async (command: string): Promise<unknown> => {
    // The node that answered may still be importing the key's slot.
    const asking = core.topology.inCluster ? link.call("asking") : undefined;
    return (await Promise.all([asking, link.call(command, redisKey)]))[1];
  };
  const where = { redisKey, node: link.endpoint.address };
  if (raw === null) {
    // MGET gives null for another type too. A string here was written since.
    const type = String(await ask("type"));
    if (type === "none" || type === "string") return { ...where, state: "absent" };
    return { ...where, state: "unknown-format", found: { type } };
  }
  const layers = layersOf(raw);
  if (!layers) {
    const found = { type: "string", beginning: raw.slice(0, SHOWN_OF_UNKNOWN) };
    return { ...where, state: "unknown-format", found };
  }
  const { entry } = layers;
  const [kept, tags] = await Promise.all([ask("pttl"), entry && tagsOf(core, cache, entry)]);
  return {
    ...where,
    state: stateOf(layers, tags?.every(({ alive }) => alive) ?? true, now, link.notBefore),
    keptForMs: Number(kept) >= 0 ? Number(kept) : undefined,
    ...guardsOf(layers, now),
    ...(entry && detailsOf(entry, now)),
    tags,
  };
}

function tagsOf(core: Core, cache: string, entry: Entry): Promise<EntryReport["tags"]> {
  const tags = new Tags(core, cache);
  return Promise.all(
    tagPairs(entry.tags).map(async (pair) => ({ name: pair[0], alive: await tags.match(tagPair(...pair)) })),
  );
}

function stateOf(layers: Layers, tagsAlive: boolean, now: number, notBefore: number): State {
  const { entry, lease, writers } = layers;
  if (writers?.members.some(({ expiresAt }) => expiresAt > now)) return "writing";
  const fresh = entry !== undefined && now < entry.filledAt + entry.freshFor;
  if (!entry || entry.kind === TOMBSTONE || (entry.kind === NOT_FOUND && !fresh)) {
    if (lease && lease.expiresAt > now && lease.since >= notBefore && lease.state !== "f") return "loading";
    return entry?.kind === TOMBSTONE ? "deleted" : "absent";
  }
  if (entry.filledAt < notBefore) return "restored";
  if (!tagsAlive) return "tag-deleted";
  if (entry.kind === NOT_FOUND) return "not-found";
  return fresh ? "fresh" : "stale";
}

function guardsOf({ lease, writers }: Layers, now: number): Pick<EntryReport, "lease" | "writers"> {
  return {
    lease: lease && {
      holder: lease.token,
      state: lease.expiresAt > now ? (LEASE_STATES[lease.state] ?? "unknown") : "expired",
      ageMs: now - lease.since,
      timeLeftMs: lease.expiresAt - now,
    },
    writers: writers && {
      overlapped: writers.disturbed,
      members: writers.members.map(({ token, expiresAt }) => ({
        holder: token,
        timeLeftMs: expiresAt - now,
      })),
    },
  };
}

function detailsOf(entry: Entry, now: number): Partial<EntryReport> {
  const version = { value: entry.version, bindsForMs: entry.versionUntil - now };
  const common = { ageMs: now - entry.filledAt, version: entry.version === "" ? undefined : version };
  if (entry.kind === TOMBSTONE) return common;
  return {
    ...common,
    freshForMs: entry.filledAt + entry.freshFor - now,
    schema: unescape(entry.schema) || undefined,
    ...valueOf(entry.payload),
  };
}
