import { HOST } from "./address";
import type { RedisServer } from "./redis";

export const SLOTS = 16_384;

/** One row of `CLUSTER SLOTS`, with nodes named by their ports. */
export interface SlotRange {
  first: number;
  last: number;
  primary: number;
  replicas: number[];
}

type Node = [host: string, port: number];

export async function slotRanges(server: RedisServer): Promise<SlotRange[]> {
  const rows = (await server.call("CLUSTER", "SLOTS")) as [number, number, Node, ...Node[]][];
  return rows
    .map(([first, last, [, primary], ...rest]) => ({ first, last, primary, replicas: rest.map((n) => n[1]) }))
    .sort((a, b) => a.first - b.first);
}

export async function nodeId(server: RedisServer): Promise<string> {
  return String(await server.call("CLUSTER", "MYID"));
}

/** A slot on its way between two primaries: until `finish()`, clients meet `ASK` and `TRYAGAIN`. */
export interface SlotMove {
  readonly from: RedisServer;
  readonly to: RedisServer;
  /** Moves these keys, or all that the slot still holds. */
  moveKeys(keys?: string[]): Promise<void>;
  /** Moves the remaining keys and hands the slot over. */
  finish(): Promise<void>;
}

export async function beginSlotMove(
  slot: number,
  from: RedisServer,
  to: RedisServer,
  announce: (ownerId: string) => Promise<void>,
): Promise<SlotMove> {
  const [fromId, toId] = await Promise.all([nodeId(from), nodeId(to)]);
  await to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", fromId);
  await from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);

  const { password } = to.address;
  const auth = password === undefined ? [] : ["AUTH", password];
  const moveKeys = async (keys?: string[]): Promise<void> => {
    for (;;) {
      const batch = keys ?? ((await from.call("CLUSTER", "GETKEYSINSLOT", slot, 500)) as string[]);
      if (batch.length > 0) await from.call("MIGRATE", HOST, to.port, "", 0, 5000, ...auth, "KEYS", ...batch);
      if (keys || batch.length === 0) return;
    }
  };
  return {
    from,
    to,
    moveKeys,
    async finish() {
      await moveKeys();
      // The new owner hears first: the other way round, the two would send clients back and forth.
      await to.call("CLUSTER", "SETSLOT", slot, "NODE", toId);
      await announce(toId);
    },
  };
}
