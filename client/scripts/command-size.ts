/** Larger replies stall Redis, and hold more decoded values at once than the young heap has room for. */
const REPLY_BYTES = 64 * 1024;

/** How many keys a command may carry. A reply's size is not known ahead, so it goes by the latest ones. */
export class CommandSize {
  keys: number;

  constructor(private readonly mostKeys: number) {
    this.keys = mostKeys;
  }

  /** Shrinks at once, and grows back by a quarter at a time. */
  learn(replies: readonly unknown[]): void {
    let bytes = 1;
    for (const reply of replies) {
      const text: unknown = Array.isArray(reply) ? reply[1] : reply;
      if (typeof text === "string") bytes += text.length;
    }
    const fit = Math.ceil((REPLY_BYTES * replies.length) / bytes);
    this.keys = Math.min(fit, Math.ceil(this.keys * 1.25), this.mostKeys);
  }
}
