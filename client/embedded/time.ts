// Time for `embedded()`: a clock that follows a test runner's fake one, and a scheduler that keeps no process alive.
import { detached } from "../core/context";
import type { Life } from "../core/life";
import { clearTimeout, clocks, monotonic, nextTick, Scheduler, setImmediate, setTimeout } from "../core/time";

/** What the fake timers of Jest and Vitest lead to. */
interface FakeClock {
  /** How far it has been advanced. Setting the date does not move this. */
  performance: { now(): number };
  setTimeout(action: () => void, delay: number): unknown;
  clearTimeout(timer: unknown): void;
}

/** The fakes that are installed, with their latest readings. */
interface Fakes {
  readonly timers: FakeClock | undefined;
  readonly dateNow: () => number;
  readonly hasDate: boolean;
  advanced: number;
  date: number;
}

const real = { ...clocks };
/** A date far ahead is set anew for each test, and must not add up to more than Redis's microseconds can count. */
const LONGEST_FIRST_LEAP = 32 * 86_400_000;

/** Real time while timers are real. Under fake timers it stands still but for their advances, and it never goes back. */
class TestClock {
  private realAt = real.monotonic();
  private time = this.realAt;
  private fakes = this.findFakes();

  get fakeTimers(): FakeClock | undefined {
    return this.fakes.timers;
  }

  /** A real Redis's clock goes on, so this one must too while the process has an instance on one. */
  get stands(): boolean {
    return this.fakes.timers !== undefined && Scheduler.open <= schedulers.open;
  }

  read(): number {
    if (isTornDown()) return this.time;
    const realNow = real.monotonic();
    const passed = realNow - this.realAt;
    this.realAt = realNow;
    this.follow(this.stands ? 0 : passed);
    if (timersNow() !== this.fakes.timers || Date.now !== this.fakes.dateNow) {
      this.fakes = this.findFakes();
      const { advanced, date, hasDate } = this.fakes;
      const leap = hasDate ? Math.min(date - real.wall(), LONGEST_FIRST_LEAP) : 0;
      // From a whole millisecond, so that an entry ends exactly with the advance that is its `ttl`.
      if (this.stands) this.time = Math.ceil(this.time);
      this.time += Math.max(advanced, leap || 0);
    }
    return this.time;
  }

  wall(): number {
    return real.wall() + Math.round(this.read() - this.realAt);
  }

  pass(duration: number): void {
    this.time += duration;
  }

  /** Fakes that have just been removed can still be read, so their last advance counts too. */
  private follow(passed: number): void {
    const { fakes } = this;
    const { advanced, date } = fakes;
    if (fakes.timers) fakes.advanced = fakes.timers.performance.now();
    if (fakes.hasDate) fakes.date = fakes.dateNow();
    const leap = Math.max(fakes.advanced - advanced, fakes.date - date - Math.ceil(passed) || 0, 0);
    this.time += passed + leap;
  }

  private findFakes(): Fakes {
    const [timers, now] = [timersNow(), Date.now];
    const hasDate = !String(now).startsWith("function now() { [native code]");
    return { timers, dateNow: now, hasDate, advanced: timers?.performance.now() ?? 0, date: now() };
  }
}

function timersNow(): FakeClock | undefined {
  return (globalThis.setTimeout as { clock?: FakeClock }).clock;
}

const canary = { alive: true };

/** Jest empties a finished test file's globals, its fakes included. An instance that was left open must then lie still. */
function isTornDown(): boolean {
  return Object.getOwnPropertyDescriptor(canary, "alive")?.value !== true;
}

/** Under fake timers, a call that has waited this many real ticks has time pass for it, so that every call ends. */
const PATIENT_TICKS = 5;
const TICK = 10;

/** Runs the tasks of all embedded instances. It looks at them in each turn of the event loop, but causes no turn. */
class Schedulers {
  open = 0;
  private clock: TestClock | undefined;
  /** Those that have tasks. */
  private readonly active = new Set<EmbeddedScheduler>();
  private turn: NodeJS.Immediate | undefined;
  private realAlarm: { due: number; timer: NodeJS.Timeout } | undefined;
  private fakeAlarm: { clock: FakeClock; timer: unknown } | undefined;
  private stalled = { at: 0, realAt: 0, ticks: 0 };

  /** Until this is called, the process's clocks are Node's own. */
  start(): TestClock {
    if (this.clock) return this.clock;
    const clock = (this.clock = new TestClock());
    Reflect.set(globalThis, Symbol("redis-breakwater/embedded"), canary);
    clocks.monotonic = () => clock.read();
    clocks.wall = () => clock.wall();
    // A caller may have begun to wait since the last turn.
    process.on("beforeExit", this.look);
    return clock;
  }

  watch(scheduler: EmbeddedScheduler): void {
    this.active.add(scheduler);
    this.lookAgain().ref();
  }

  private lookAgain(): NodeJS.Immediate {
    return (this.turn ??= detached(() => setImmediate(this.onTurn)).unref());
  }

  private readonly onTurn = (): void => {
    this.turn = undefined;
    this.look();
  };

  private readonly look = (): void => {
    if (isTornDown()) return;
    const now = monotonic();
    const clock = this.start();
    let [due, pacedDue, awaited] = [Infinity, Infinity, false];
    for (const scheduler of this.active) {
      scheduler.runDue(now);
      if (scheduler.due === Infinity) this.active.delete(scheduler);
      due = Math.min(due, scheduler.due);
      awaited ||= scheduler.awaited;
      if (clock.fakeTimers && scheduler.working) pacedDue = Math.min(pacedDue, scheduler.due);
    }
    if (!awaited) this.stalled.ticks = 0;
    this.setFakeAlarm(clock.fakeTimers, pacedDue - now);
    const delay = clock.stands ? (awaited ? TICK : Infinity) : due - now;
    this.setRealAlarm(delay, awaited);
    if (this.active.size > 0) this.lookAgain();
  };

  /**
   * Makes an asynchronous advance stop at the next task. Housekeeping alone sets none and catches up afterwards, or
   * "run all timers" would never end. Tasks wait for the end of a synchronous advance, as if the process had blocked.
   */
  private setFakeAlarm(clock: FakeClock | undefined, delay: number): void {
    this.fakeAlarm?.clock.clearTimeout(this.fakeAlarm.timer);
    this.fakeAlarm = undefined;
    if (!clock || delay === Infinity) return;
    const ring = (): void => void detached(() => Promise.resolve().then(this.look));
    this.fakeAlarm = { clock, timer: clock.setTimeout(ring, Math.min(Math.ceil(delay), 2 ** 31 - 1)) };
  }

  private setRealAlarm(delay: number, awaited: boolean): void {
    const wait = Math.min(Math.max(Math.ceil(delay), 1), 1000);
    const due = real.monotonic() + wait;
    if (delay < Infinity && due < (this.realAlarm?.due ?? Infinity) - 1) {
      clearTimeout(this.realAlarm?.timer);
      this.realAlarm = { due, timer: detached(() => setTimeout(this.onRealAlarm, wait)) };
    }
    if (awaited) this.realAlarm?.timer.ref();
    else this.realAlarm?.timer.unref();
  }

  private readonly onRealAlarm = (): void => {
    const { stalled } = this;
    const clock = this.start();
    this.realAlarm = undefined;
    if (clock.read() !== stalled.at) stalled.ticks = 0;
    if (clock.stands && ++stalled.ticks > PATIENT_TICKS)
      clock.pass(Math.round(real.monotonic() - stalled.realAt));
    stalled.realAt = real.monotonic();
    stalled.at = clock.read();
    this.look();
  };
}

const schedulers = new Schedulers();

const STEPS_PER_TURN = 200;
let steps = 0;
const heldBack: (() => void)[] = [];

/**
 * When commands and replies travel: in the next turn of the event loop, as on a socket. An asynchronous advance moves on
 * with each turn, so under fake timers they take none, unless a busy caller would starve the loop.
 */
export function soon(step: () => void): void {
  if (isTornDown() || !timersNow()) {
    setImmediate(step);
    return;
  }
  if (steps++ === 0) setImmediate(releaseSteps);
  if (steps <= STEPS_PER_TURN) nextTick(step);
  else heldBack.push(step);
}

/** All together, or the first caller would use up the next turn too. */
function releaseSteps(): void {
  steps = 0;
  for (const step of heldBack.splice(0)) soon(step);
}

/** A Redis clock: microseconds since 1970, which begin at the real date and pass as the instances' own time does. */
export function serverClock(): () => number {
  const clock = schedulers.start();
  const epoch = Math.round(real.wall() - clock.read());
  return () => epoch * 1000 + Math.floor(clock.read() * 1000);
}

export class EmbeddedScheduler extends Scheduler {
  private counted = true;

  constructor(private readonly life: Life) {
    super();
    schedulers.open++;
  }

  get due(): number {
    return this.first()?.due ?? Infinity;
  }

  /** Whether a caller waits for something that only time can bring. */
  get awaited(): boolean {
    return this.life.calls.busy || this.life.awaited || this.tasks.some(({ serves }) => serves === "caller");
  }

  /** Whether there is more to do than housekeeping. */
  get working(): boolean {
    return this.awaited || this.life.busy || this.tasks.some(({ serves }) => serves === "work");
  }

  runDue(now: number): void {
    if (this.due <= now) this.wake();
  }

  override afterTurn(action: () => void): void {
    soon(action);
  }

  override close(): void {
    if (this.counted) schedulers.open--;
    this.counted = false;
    super.close();
    // Takes back its alarms.
    this.wakeAt();
  }

  protected override wakeAt(): void {
    schedulers.watch(this);
  }
}
