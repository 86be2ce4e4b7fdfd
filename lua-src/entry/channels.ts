/** Wake-ups have a channel of their own, so that a waiter need not hear of every change. */
export function wakeChannel(channel: string): string {
  return channel + ":wake";
}
