import { spawnSync } from "node:child_process";

/** Set-up talks on standard error, which leaves standard output to the command that it prepares. */
export function say(message) {
  console.error(`[setup] ${message}`);
}

/** Whether a command exists and exits with 0. */
export function succeeds([program, ...args]) {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}

/** Shows a command, runs it, and tells whether it worked. It keeps the terminal, for sudo's prompt. */
export function run([program, ...args], options = {}) {
  say(`$ ${[program, ...args].join(" ")}`);
  return spawnSync(program, args, { stdio: ["inherit", 2, 2], ...options }).status === 0;
}
