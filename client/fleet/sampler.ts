import { performance } from "node:perf_hooks";
import type { ReadSampler } from "../cache/stats";
import { TopKeys } from "./top-keys";

/** Up to this many reads a second, each one is a sample: the cost is negligible, and there are few to go by. */
const FEWEST_SAMPLES = 500;
const MOST_SAMPLES = 20_000;
/** A sample costs about as much as a memory hit, or a tenth of a Redis hit. These keep it near 1% of either. */
const STRIDE = { memory: 256, redis: 16 };
const SAMPLES_PER_PACING = 128;

interface Source {
  readonly counters: { readonly reads: number };
  readonly memories: readonly unknown[];
}

/** Picks reads at random, and more rarely as they come faster, so that a sample stands for `stride` reads. */
export class Sampler implements ReadSampler {
  countdown = 1;
  readonly keys = new TopKeys();
  private stride = 1;
  private samples = 0;
  private resting = true;
  private pacedAt = 0;
  private pacedReads = 0;

  constructor(
    private readonly source: Source,
    /** Told of the first read after a rest. */
    private readonly onTraffic: () => void,
    private readonly random: () => number = Math.random,
    private readonly now: () => number = () => performance.now(),
  ) {}

  draw(): number {
    const weight = this.stride;
    if (this.resting) {
      this.resting = false;
      this.pacedAt = this.now();
      this.onTraffic();
    }
    // Paced here as well as by the timer, which a burst of memory hits does not let run.
    if (++this.samples >= SAMPLES_PER_PACING) this.pace();
    else this.restart();
    return weight;
  }

  note(id: string, weight: number): void {
    this.keys.add(id, weight);
  }

  /** Fits the stride to the reads since the last call. */
  pace(): void {
    if (this.resting) return;
    const { counters, memories } = this.source;
    const now = this.now();
    const rate = ((counters.reads - this.pacedReads) * 1000) / Math.max(now - this.pacedAt, 0.01);
    const usual = memories.length > 0 ? STRIDE.memory : STRIDE.redis;
    const fitted = Math.max(Math.min(usual, rate / FEWEST_SAMPLES), rate / MOST_SAMPLES, 1);
    // One large getMany looks like a huge rate, so the stride rises by steps.
    this.stride = Math.min(fitted, 2 * this.stride) | 0;
    this.samples = 0;
    this.pacedAt = now;
    this.pacedReads = counters.reads;
    this.restart();
  }

  /** Makes the next read a sample, which tells `onTraffic`. */
  rest(): void {
    this.countdown = this.stride = 1;
    this.samples = 0;
    this.resting = true;
    this.pacedReads = this.source.counters.reads;
  }

  /** A geometric gap gives every read the same chance, so no rhythm in the traffic can hide a key. */
  private restart(): void {
    this.countdown = (1 + Math.log(1 - this.random()) / Math.log1p(-1 / this.stride)) | 0;
  }
}
