import { fork, type ChildProcess } from "node:child_process";
import { killChild, tieToParent } from "../../../tools/servers";
import { ROOT } from "./build";
import type { Order } from "./worker";

const PATIENCE_MS = 120_000;

/** The processes of one contender. No other shares their heap, their compiled code or their async hooks. */
export class Team {
  private readonly children: ChildProcess[];

  constructor(
    readonly name: string,
    worker: string,
    processes: number,
    execArgv: string[],
  ) {
    this.children = Array.from({ length: processes }, () =>
      tieToParent(fork(worker, { cwd: ROOT, execArgv, serialization: "advanced" })),
    );
  }

  /** Gives every process an order, and resolves to their results. */
  tell<Result>(order: Order | ((index: number) => Order)): Promise<Result[]> {
    return Promise.all(
      this.children.map((child, index) =>
        this.ask<Result>(child, typeof order === "function" ? order(index) : order),
      ),
    );
  }

  async stop(): Promise<void> {
    await Promise.all(this.children.map(killChild));
  }

  private ask<Result>(child: ChildProcess, order: Order): Promise<Result> {
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: { result?: Result; error?: string }): void => {
        clearTimeout(timer);
        child.off("exit", exited).off("message", settle);
        if (error === undefined) resolve(result as Result);
        else reject(new Error(`${this.name} failed to ${order.do}: ${error}`));
      };
      const exited = (): void => settle({ error: "its process ended" });
      const timer = setTimeout(settle, PATIENCE_MS, { error: "it gave no answer" });
      child.on("exit", exited).on("message", settle);
      child.send(order, (error) => error && exited());
    });
  }
}
