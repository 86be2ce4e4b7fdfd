import { metrics, type Attributes, type MeterProvider } from "@opentelemetry/api";
import type { Breakwater } from "../breakwater";
import type { Space } from "../cache/space";
import { statsOf, type Backlog } from "../cache/stats";
import { InvalidArgumentError } from "../errors";
import { invalid } from "../input/invalid";
import { checkOptions } from "../input/options";
import { internalsOf } from "../internals";
import type { OriginStats } from "../origin/origins";
import { BACKLOG_METRICS, CACHE_METRICS, LOCK_METRICS, ORIGIN_METRICS } from "./metrics";
import { observe, type Labelled } from "./observe";

export interface InstrumentOptions {
  /** Default: the global one, which must be registered by now. */
  meterProvider?: MeterProvider;
  /** Labels for every metric, which tell two instances in one process apart. */
  attributes?: Attributes;
}

const LOAD_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

/** Publishes an instance's metrics until it closes, or until the returned function is called. */
export function instrument(bw: Breakwater, options?: InstrumentOptions): () => void {
  const { core, caches, locks, origins } = internalsOf(bw);
  const { meterProvider, attributes } = settingsOf(options);
  core.life.checkOpen();
  if (core.onLoaderEnd) throw new InvalidArgumentError("This instance is already instrumented");
  const meter = meterProvider.getMeter("redis-breakwater");
  const eachCache = <Result>(read: (labels: Attributes, space: Space) => Result): Result[] =>
    [...caches.spaces].map(([cache, space]) => read({ ...attributes, cache }, space));

  const loadTime = meter.createHistogram("breakwater.cache.load_time", {
    unit: "s",
    description: "The time of one loader call",
    advice: { explicitBucketBoundaries: LOAD_SECONDS },
  });
  core.onLoaderEnd = (cache, ms, outcome) => {
    loadTime.record(ms / 1000, { ...attributes, cache, outcome });
  };

  const stops = [
    observe(meter, CACHE_METRICS, () =>
      eachCache((labels, space) => [labels, statsOf(space, space.gate)] as const),
    ),
    observe(meter, ORIGIN_METRICS, () => [
      ...origins.all().map((origin) => [{ ...attributes, origin: origin.name }, origin.stats()] as const),
      ...eachCache((_, space) => ownCeiling(attributes, space)).flat(),
    ]),
    observe(meter, LOCK_METRICS, () => [[attributes, locks.stats]]),
    observe(meter, BACKLOG_METRICS, async () => (await Promise.all(eachCache(backlog))).flat()),
    () => (core.onLoaderEnd = undefined),
    core.life.onClosed(stop),
  ];
  function stop(): void {
    for (const each of stops.splice(0)) each();
  }
  return stop;
}

function settingsOf(options: InstrumentOptions | undefined): Required<InstrumentOptions> {
  checkOptions(options, ["meterProvider", "attributes"], "instrument");
  const { meterProvider = metrics.getMeterProvider(), attributes = {} } = options ?? {};
  if (typeof (meterProvider as Partial<MeterProvider> | null)?.getMeter !== "function") {
    throw invalid("meterProvider", "an OpenTelemetry MeterProvider", meterProvider);
  }
  if (typeof attributes !== "object" || Array.isArray(attributes))
    throw invalid("attributes", "an object", attributes);
  return { meterProvider, attributes: { ...attributes } };
}

/** A cache without an `origin` has a ceiling of its own. The colon keeps its label apart from every origin's name. */
function ownCeiling(labels: Attributes, { name, gate, localGate }: Space): Labelled<OriginStats>[] {
  return gate === localGate ? [[{ ...labels, origin: `cache:${name}` }, gate.stats()]] : [];
}

/** While Redis is away the backlog is unknown, which must not read as empty. */
async function backlog(labels: Attributes, space: Space): Promise<Labelled<Backlog>[]> {
  const found = await space.backlog?.().catch(() => undefined);
  return found ? [[labels, found]] : [];
}
