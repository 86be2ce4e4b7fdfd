import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Runs a shell command if this process dies before calling the returned function. An exit handler would miss
 * SIGKILL, so a shell waits on a pipe that only this process holds; it is detached to survive Ctrl-C.
 */
function onOurDeath(command: string, argument: string): () => void {
  const shell = spawn("sh", ["-c", `read -r _ || ${command}`, "reaper", argument], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  shell.unref();
  if (shell.stdin instanceof Socket) shell.stdin.unref();
  shell.stdin.on("error", () => undefined);
  return () => {
    if (!shell.stdin.writableEnded) shell.stdin.end("\n");
  };
}

/** Makes sure that a child, even a frozen one, does not outlive this process. */
export function tieToParent<Child extends ChildProcess>(child: Child): Child {
  if (child.pid !== undefined) child.once("exit", onOurDeath('kill -9 "$1"', String(child.pid)));
  return child;
}

/** Ends a child at once, and resolves when it is gone. */
export async function killChild(child: ChildProcess): Promise<void> {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const exited = new Promise((resolve) => child.once("exit", resolve));
  child.kill("SIGKILL");
  await exited;
}

export interface TempDir {
  readonly path: string;
  remove(): Promise<void>;
}

/** A directory that goes away with this process at the latest. */
export function tempDir(label: string): TempDir {
  const path = mkdtempSync(join(tmpdir(), `breakwater-${label}-`));
  // The pause lets the process that writes here be reaped first.
  const dismiss = onOurDeath('{ sleep 1; rm -rf "$1"; }', path);
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      dismiss();
    },
  };
}
