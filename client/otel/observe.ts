import type { Attributes, BatchObservableResult, Meter } from "@opentelemetry/api";
import type { Metric } from "./metrics";

export type Labelled<Source> = readonly [labels: Attributes, source: Source];

/** Reads `metrics` from each source whenever the SDK collects. Returns a function that stops it. */
export function observe<Source>(
  meter: Meter,
  metrics: readonly Metric<Source>[],
  sources: () => Labelled<Source>[] | Promise<Labelled<Source>[]>,
): () => void {
  const instruments = new Map(
    metrics.map(({ kind, name, read, unit, description }) => [
      kind === "counter"
        ? meter.createObservableCounter(name, { unit, description })
        : meter.createObservableGauge(name, { unit, description }),
      read,
    ]),
  );
  const collect = async (result: BatchObservableResult): Promise<void> => {
    for (const [labels, source] of await sources()) {
      for (const [instrument, read] of instruments) {
        const values = read(source);
        if (typeof values === "number") result.observe(instrument, values, labels);
        else for (const [more, value] of values) result.observe(instrument, value, { ...labels, ...more });
      }
    }
  };
  meter.addBatchObservableCallback(collect, [...instruments.keys()]);
  return () => {
    meter.removeBatchObservableCallback(collect, [...instruments.keys()]);
  };
}
