/** By then every cache has been used once, and its memory tier is full. */
const WARM_UP_EPOCHS = 4;

/** Enough for two samples in each half of what follows, and one to spare. */
export const FEWEST_EPOCHS = 8;
export const MOST_GROWTH = 2 * 2 ** 20;

/**
 * How much the heap grew between the two halves of the time after warming up. Each half is taken at its
 * lowest: the last seconds of changes are kept for replay, and their number varies.
 */
export function heapGrowth(samples: number[]) {
  const warm = samples.slice(Math.max(WARM_UP_EPOCHS - 1, Math.floor(samples.length / 3)));
  if (samples.length < FEWEST_EPOCHS) return undefined;
  const half = Math.floor(warm.length / 2);
  return Math.min(...warm.slice(-half)) - Math.min(...warm.slice(0, half));
}
