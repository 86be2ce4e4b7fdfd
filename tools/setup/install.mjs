import { programs } from "./programs.mjs";
import { run, say, succeeds } from "./run.mjs";

const APT = "env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300";

const managers = [
  {
    name: "apt",
    probe: "apt-get",
    refresh: `${APT} update`,
    install: `${APT} install -y --no-install-recommends`,
  },
  { name: "dnf", probe: "dnf", install: "dnf install -y" },
  { name: "apk", probe: "apk", install: "apk add --no-cache" },
  { name: "pacman", probe: "pacman", install: "pacman -Sy --needed --noconfirm" },
  { name: "brew", probe: "brew", install: "brew install", refusesRoot: true },
];

/**
 * Installs those of the named programs that are missing, with the system's package manager.
 * @param {...keyof typeof programs} names
 */
export function ensurePrograms(...names) {
  const missing = names.map(programNamed).filter((program) => !program.present());
  if (missing.length === 0) return;
  const titles = missing.map((program) => program.title).join(" and ");
  const byHand = `Install ${titles} yourself, then run this again.`;

  const manager = managers.find(({ probe }) => succeeds([probe, "--version"]));
  if (!manager) throw new Error(`Found none of ${managers.map(({ name }) => name).join(", ")}. ${byHand}`);
  const packages = missing.map((program) => program.packages[manager.name]);
  if (packages.includes(undefined)) throw new Error(`${manager.name} has no package for this. ${byHand}`);

  const sudo = manager.refusesRoot || process.getuid?.() === 0 ? [] : ["sudo"];
  if (sudo.length > 0 && !succeeds(["sudo", "--version"])) {
    throw new Error(`${manager.name} needs root, and there is no sudo. ${byHand}`);
  }
  say(`${titles} not found: installing with ${manager.name}${sudo.length > 0 ? ", through sudo" : ""}.`);
  if (manager.name === "apt")
    say("A server's package may start a system service, which this project never uses.");
  // One broken source fails the refresh, although the install would still work.
  if (manager.refresh) run([...sudo, ...manager.refresh.split(" ")]);
  run([...sudo, ...manager.install.split(" "), ...packages]);
  if (!missing.every((program) => program.present())) throw new Error(`The install did not work. ${byHand}`);
}

function programNamed(name) {
  if (Object.hasOwn(programs, name)) return programs[name];
  throw new Error(`Set-up knows ${Object.keys(programs).join(", ")}; "${name}" is none of them.`);
}
