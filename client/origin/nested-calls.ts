import type { Tracked } from "./nesting";

/** The permit of one loader. */
export interface Permit {
  /** Gives it up, or stops waiting for it. */
  giveUp(): void;
  /** Waits for it again, ahead of new loads. */
  askAgain(): void;
}

/** How long an answer waits for the loader's other calls. They may depend on it, so the wait must end. */
const WAIT_FOR_OTHERS = 1000;

/** The cache calls of one tracked loader. Their answers are held back until the loader has a permit again. */
export class NestedCalls implements Tracked {
  private unanswered = 0;
  private readonly held: ((refusal?: Error) => void)[] = [];
  private timer: NodeJS.Timeout | undefined;
  private ended = false;

  constructor(private readonly permit: Permit) {}

  during<T>(call: Promise<T>): Promise<T> {
    if (this.ended) return call;
    this.unanswered++;
    this.permit.giveUp();
    this.waitForOthers();
    return new Promise((resolve, reject) => {
      const answered = (): void => {
        this.held.push((refusal) => {
          if (refusal) reject(refusal);
          else resolve(call);
        });
        this.unanswered--;
        if (this.ended) this.deliver();
        // A permit taken while another call is out could be the very one that call needs.
        else if (this.unanswered > 0) this.waitForOthers();
        else this.askAgain();
      };
      call.then(answered, answered);
    });
  }

  /** Lets the loader go on: with its answers, or with `refusal` in their place. */
  deliver(refusal?: Error): void {
    this.stopWaiting();
    for (const settle of this.held.splice(0)) settle(refusal);
  }

  /** The loader no longer counts against the origin. */
  end(refusal?: Error): void {
    this.ended = true;
    this.deliver(refusal);
  }

  private askAgain(): void {
    this.stopWaiting();
    this.permit.askAgain();
  }

  private waitForOthers(): void {
    if (this.held.length === 0) return;
    this.timer ??= setTimeout(() => {
      this.deliver();
    }, WAIT_FOR_OTHERS).unref();
  }

  private stopWaiting(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
