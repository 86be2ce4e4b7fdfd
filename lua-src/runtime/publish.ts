import { redis } from "./redis";
import type { Channel } from "./types";

/** Sends a message. The user's right to the channel was checked with the arguments, before any write. */
export function publish(channel: Channel, message: string): void {
  redis.call("PUBLISH", channel, message);
}
