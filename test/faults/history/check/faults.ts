// What the faults of a history can explain.
import { overlaps, type Change, type Fault, type History, type Read } from "../history";
import { LEASE } from "../plan";

const MEMORY_AT_WORST = 2000;
/** A generous bound on the delay of a message while nothing is wrong. */
const MESSAGE_DELAY = 500;

export function faultsDuring({ faults }: History, from: number, to: number) {
  return faults.filter((fault) => overlaps(fault, from, to));
}

/** Whether any fault struck in that time: anywhere, or where this process could feel it. */
export function troubled({ faults }: History, from: number, to: number, process?: number) {
  return faults.some((fault) => strikes(fault, from, to, process));
}

/** Faults through which every command is still answered, if late. */
const LEAVES_REDIS_IN_REACH = new Set([
  ...["stall", "pause client", "kill client", "drop messages"],
  ...["flush scripts", "flush data", "evict", "reshard"],
]);

/** Whether a command may have failed in that time: in any process, or in this one. */
export function redisFailed({ faults }: History, from: number, to: number, process?: number) {
  return faults.some((fault) => strikes(fault, from, to, process) && !LEAVES_REDIS_IN_REACH.has(fault.kind));
}

function strikes(fault: Fault, from: number, to: number, process: number | undefined) {
  return overlaps(fault, from, to) && (process === undefined || (fault.process ?? process) === process);
}

/** Faults that may have removed this Redis key, other than by a failover. */
export function lossesOf(history: History, key: string, from: number, to: number) {
  return faultsDuring(history, from, to).filter(({ loses }) => loses === "any" || loses?.includes(key));
}

/** When a change can no longer act. A dead write-through's mark stays until its lease ends. */
export function lastEffect({ lives }: History, change: Change) {
  return Math.min(change.end, (lives.get(change.process)?.end ?? Infinity) + LEASE);
}

/** The limit, if there is one, under which a read may miss a change that had resolved before it began. */
export function whyUnseen(history: History, change: Change, read: Read) {
  const fromMemory = read.sources.includes("memory");
  if (fromMemory && read.process !== change.process) {
    const late = read.start - change.end;
    if (late <= MESSAGE_DELAY) return "another process's memory, within the message delay";
    if (late <= MEMORY_AT_WORST && troubled(history, change.start, read.start, read.process)) {
      return "another process's memory, within 2 s of the change, during a fault";
    }
  }
  for (const { failover, start, end, replayedBy = end } of history.faults) {
    if (!failover || !overlaps(change, start, replayedBy)) continue;
    if (history.lives.get(change.process)!.end <= replayedBy)
      return "lost in a failover, and its writer died";
    if (read.start <= replayedBy + (fromMemory ? MESSAGE_DELAY : 0))
      return "lost in a failover, and not yet replayed";
  }
  return undefined;
}
