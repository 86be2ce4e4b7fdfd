/** Either end of a forked process's channel. */
interface Port {
  send?(message: object, callback: (error: Error | null) => void): boolean;
  on(event: "message" | "disconnect", listener: (message: Message) => void): this;
}

type Message = { id: number } & ({ method: string; args: unknown[] } | { result?: unknown; error?: string });

type Methods<Api> = Record<keyof Api, (...args: never[]) => unknown>;

export type Call<Api extends Methods<Api>> = <Name extends keyof Api & string>(
  method: Name,
  ...args: Parameters<Api[Name]>
) => Promise<Awaited<ReturnType<Api[Name]>>>;

/** Offers `own` to the other process, and returns a way to call what that one offers. */
export function connect<Api extends Methods<Api>>(port: Port, own: object): Call<Api> {
  const waiting = new Map<number, { resolve: (result: never) => void; reject: (error: Error) => void }>();
  let nextId = 0;

  function hangUp(): void {
    for (const { reject } of waiting.values()) reject(new Error("A process of the drill has ended"));
    waiting.clear();
  }

  function send(message: Message): void {
    port.send?.(message, (error) => {
      if (error) hangUp();
    });
  }

  async function serve(id: number, method: string, args: unknown[]): Promise<void> {
    try {
      send({ id, result: await (own as Record<string, (...args: unknown[]) => unknown>)[method]?.(...args) });
    } catch (error) {
      send({ id, error: String(error) });
    }
  }

  port.on("disconnect", hangUp).on("message", (message) => {
    if ("method" in message) return void serve(message.id, message.method, message.args);
    const caller = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.error === undefined) caller?.resolve(message.result as never);
    else caller?.reject(new Error(message.error));
  });

  return (method, ...args) =>
    new Promise((resolve, reject) => {
      waiting.set(++nextId, { resolve, reject });
      send({ id: nextId, method, args });
    });
}
