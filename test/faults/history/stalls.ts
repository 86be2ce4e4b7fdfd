import { now } from "./history";

const EVERY = 50;
const STALL = 200;

type Listener = (start: number, end: number) => unknown;

/** Reports the times when this process did not run, as on a busy machine. Returns a function that looks now. */
export function watchStalls(onStall: Listener, onTick?: Listener) {
  let last = now();
  const look = () => {
    const [start, end] = [last, (last = now())];
    if (end - start > STALL) onStall(start, end);
    onTick?.(start, end);
  };
  const timer = setInterval(look, EVERY).unref();
  return Object.assign(look, { stop: () => clearInterval(timer) });
}
