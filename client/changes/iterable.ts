import { inspect } from "node:util";
import { stringify } from "lossless-json";
import { batchesOf } from "./batches";
import { persist, type Context } from "./context";
import { partsOf, readMessage, type Fields } from "./formats/message";
import type { IterableOptions } from "./types";

function bytesOf(value: unknown): Buffer {
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  try {
    return Buffer.from(typeof value === "string" ? value : (stringify(value) ?? inspect(value)));
  } catch {
    // It is not JSON, as when it holds itself.
    return Buffer.from(inspect(value, { depth: 8 }));
  }
}

function fieldsOf(item: unknown): Fields {
  return Object.entries(partsOf(item))
    .filter(([name, part]) => name === "value" || part != null)
    .map(([name, part]) => [Buffer.from(name), bytesOf(part)]);
}

/** Applies an iterable's messages until it ends or the feed stops. */
export async function followIterable<Message>(
  { source, acknowledge }: IterableOptions<Message>,
  context: Context,
): Promise<void> {
  const { applier, setAside, reporter, batchSize, stopping } = context;
  // Offsets are cumulative, so after one message that could not be kept nothing more may be acknowledged.
  let acknowledging = true;
  for await (const batch of batchesOf(source, batchSize, stopping)) {
    const faults = await persist(context, () => applier.apply(batch.map((item) => () => readMessage(item))));
    if (!faults) return;
    for (const [at, fault] of faults.entries()) {
      if (!fault) continue;
      const kept = await persist(context, () => setAside.keep(fault, "source", fieldsOf(batch[at])));
      if (kept === undefined) return;
      acknowledging &&= kept;
    }
    try {
      if (acknowledging) await acknowledge?.(batch);
    } catch (error) {
      // The batch is applied, so the worst that follows is a repeat.
      reporter.trouble(error);
    }
  }
}
