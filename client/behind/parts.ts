// The ways in which a round's rows are divided into calls of `flush`.
import type { Row } from "./rows";
import type { Suspects } from "./suspects";

/** Batches within the limit, and then one for each row that has failed by itself, the least tried first. */
export function partsOf(rows: Row[], mostBytes: number, suspects: Suspects): Row[][] {
  const batches: Row[][] = [];
  const singles: Row[] = [];
  let bytes = Infinity;
  for (const row of rows) {
    if (row.failure !== "" || suspects.failuresAlone(row) > 0) {
      singles.push(row);
      continue;
    }
    const size = Buffer.byteLength(row.id) + Buffer.byteLength(row.payload);
    if (bytes + size > mostBytes) bytes = 0;
    if (bytes === 0) batches.push([]);
    batches.at(-1)?.push(row);
    bytes += size;
  }
  singles.sort((a, b) => suspects.failuresAlone(a) - suspects.failuresAlone(b));
  return [...batches, ...singles.map((row) => [row])];
}

export function halves(rows: Row[]): Row[][] {
  const half = Math.ceil(rows.length / 2);
  return [rows.slice(0, half), rows.slice(half)];
}

/** Bad rows tend to come in runs, so the probes are the oldest row, then the newest, then any. */
export function probeAndRest(rows: Row[], probesSoFar: number): Row[][] {
  const at = [0, rows.length - 1][probesSoFar] ?? Math.floor(Math.random() * rows.length);
  return [rows.slice(at, at + 1), rows.filter((_, each) => each !== at)];
}
