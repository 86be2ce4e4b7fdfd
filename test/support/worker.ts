import { fork } from "node:child_process";
import { on } from "node:events";
import { onTestFinished } from "vitest";
import { killChild, tieToParent } from "../../tools/servers";

/**
 * Runs a TypeScript file as another process, killed when the test ends. The file finds `input` as JSON in
 * `process.argv[2]`, and talks by `process.send` and `process.on("message")`.
 */
export function forkWorker(file: string, input: unknown = null, env: Record<string, string> = {}) {
  const child = tieToParent(
    fork(file, [JSON.stringify(input)], {
      env: { ...process.env, ...env },
      execArgv: ["--import", "tsx"],
      serialization: "advanced",
      stdio: ["ignore", "inherit", "pipe", "ipc"],
    }),
  );
  onTestFinished(() => killChild(child));
  let stderr = "";
  child.stderr?.on("data", (chunk: Buffer) => (stderr += chunk.toString()));
  const exited = new Promise<number | null>((resolve) => child.once("close", resolve));
  const messages = on(child, "message");
  const ended = exited.then(
    (code) => new Error(`The worker ended with ${code ?? child.signalCode}\n${stderr}`),
  );

  return {
    child,
    /** The exit code, or null after a signal. */
    exited,
    send: (message: string | number | boolean | object) => void child.send(message),
    /** The next message, in order. Rejects with the worker's error output if it ends first. */
    async next<T = unknown>(): Promise<T> {
      const result = await Promise.race([messages.next(), ended]);
      if (result instanceof Error) throw result;
      return (result.value as [T])[0];
    },
    kill: () => killChild(child),
    freeze: () => void child.kill("SIGSTOP"),
    thaw: () => void child.kill("SIGCONT"),
  };
}
