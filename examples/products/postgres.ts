import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onFreePort, tempDir, tieToParent } from "../../tools/servers";
import { postgresBin } from "../../tools/setup/programs.mjs";

/** PostgreSQL refuses to run as root. */
function ordinaryUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

function listening(server: ChildProcess): Promise<void> {
  let log = "";
  return new Promise((resolve, reject) => {
    server.stderr?.on("data", (chunk: Buffer) => {
      log = (log + chunk.toString()).slice(-4000);
      if (log.includes("ready to accept connections")) resolve();
    });
    server.once("error", reject).once("close", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
  });
}

/** A throwaway PostgreSQL on a free loopback port, with logical decoding on. */
export async function startPostgres(): Promise<{ url: string; psql: string; stop(): Promise<void> }> {
  const bin = postgresBin();
  if (bin === undefined) throw new Error("PostgreSQL is not installed: run `npm run setup postgres`");
  const dir = tempDir("postgres");
  const user = ordinaryUser();
  if (user) chownSync(dir.path, user.uid, user.gid);
  const options = { ...user, cwd: dir.path, env: { LC_ALL: "C" } };

  const password = randomBytes(12).toString("hex");
  writeFileSync(join(dir.path, "password"), password);
  if (user) chownSync(join(dir.path, "password"), user.uid, user.gid);
  const init = "-D data -U shop -E UTF8 --auth=scram-sha-256 --pwfile=password --no-sync";
  execFileSync(join(bin, "initdb"), init.split(" "), options);

  return onFreePort(async (port) => {
    const args = `-D data -h 127.0.0.1 -p ${port} --unix_socket_directories= --wal_level=logical`.split(" ");
    // Detached, so that Ctrl-C reaches the service first.
    const server = tieToParent(spawn(join(bin, "postgres"), args, { ...options, detached: true }));
    await listening(server);
    const exited = once(server, "exit");
    return {
      url: `postgres://shop:${password}@127.0.0.1:${port}/postgres`,
      psql: existsSync(join(bin, "psql")) ? join(bin, "psql") : "psql",
      async stop() {
        server.kill("SIGQUIT");
        await exited;
        await dir.remove();
      },
    };
  });
}
