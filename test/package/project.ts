import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { tieToParent } from "../../tools/servers";
import { root } from "../types/compile";

/** What `npm run` and Vitest add would let a project find this checkout's packages and programs. */
const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix$|NODE_(PATH|ENV)$|INIT_CWD$|GIT_)/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
  NO_COLOR: "1",
};

/** A folder outside the checkout in which commands run. */
export class Project {
  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true });
  }

  /** Resolves to the standard output, and rejects with all output unless the command succeeds. */
  async run([program, ...args]: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
    const child = spawn(program!, args, {
      cwd: this.dir,
      env: { ...environment, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    tieToParent(child);
    const [out, errors, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}\n${out}${errors}`);
    return out;
  }

  /** Runs one of this checkout's development tools. */
  tool(name: string, ...args: string[]): Promise<string> {
    return this.run([join(root, "node_modules/.bin", name), ...args]);
  }

  write(file: string, content: string | object): void {
    writeFileSync(join(this.dir, file), typeof content === "string" ? content : JSON.stringify(content));
  }

  has(path: string): boolean {
    return existsSync(join(this.dir, path));
  }
}

/** A new repository with this checkout's files as they are now, and nothing installed or built. */
export async function freshClone(dir: string): Promise<Project> {
  const left = ["node_modules", "dist", ".git"].map((name) => join(root, name));
  cpSync(root, dir, { recursive: true, filter: (path) => !left.includes(path) });
  const clone = new Project(dir);
  const git = [
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "-c",
    "commit.gpgsign=false",
  ];
  await clone.run([...git, "init", "--quiet"]);
  await clone.run([...git, "add", "--all"]);
  await clone.run([...git, "commit", "--quiet", "--no-verify", "--message", "Snapshot"]);
  return clone;
}

/** An application that has installed these packages, with the programs of consumer/. */
export async function application(dir: string, ...packages: string[]): Promise<Project> {
  const app = new Project(dir);
  cpSync(join(__dirname, "consumer"), dir, { recursive: true });
  app.write("package.json", { name: "application", private: true });
  await app.run(["npm", "install", ...packages]);
  return app;
}
