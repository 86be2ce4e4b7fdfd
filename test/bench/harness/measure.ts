import { resolve } from "node:path";
import { startCluster, startRedis, type RedisServer } from "../../../tools/servers";
import { judge, type Result } from "./judge";
import { isOurs, type Figures, type Row, type Sample } from "./row";
import { percentile, sum } from "./statistics";
import { Team } from "./team";

export interface Plan {
  readonly worker: string;
  readonly rounds: number;
  readonly ms: number;
  /** Whether a contender takes part. */
  readonly picks: (name: string) => boolean;
  readonly cpuProf: boolean;
  readonly nodeOptions: string[];
}

/** V8 goes on optimising for about this many calls, which a lone caller takes several rounds' time to make. */
const WARM_CALLS = 20_000;
/** In rounds. */
const LONGEST_WARM_UP = 10;
/** A row with fewer calls a second spends its time elsewhere. */
const FEW_CALLS = 2000;

/** Runs one row on a Redis of its own: a warm-up, then rounds in which the contenders take turns. */
export async function measure(row: Row, plan: Plan): Promise<Result> {
  const redis = row.clusterNodes
    ? await startCluster({ replicas: row.clusterNodes / 3 - 1, nodeTimeoutMs: 15_000 })
    : await startRedis({ args: row.serverArgs });
  const servers = "servers" in redis ? redis.servers : [redis];
  const teams = Object.keys(row.contenders)
    .filter(plan.picks)
    .map((name) => new Team(name, plan.worker, row.processes ?? 1, isOurs(name) ? plan.nodeOptions : []));
  const profiled = teams.filter(({ name }) => plan.cpuProf && isOurs(name)).slice(0, 1);
  const figures = new Map(teams.map(({ name }) => [name, [] as Figures[]]));
  const ms = plan.ms * (row.stretch ?? 1);
  let surroundings;
  try {
    surroundings = await row.surround?.(redis.address);
    const { address = redis.address, database } = surroundings ?? {};
    await Promise.all(
      teams.map((team, at) =>
        team.tell((index) => ({
          do: "set up",
          row: row.id,
          contender: team.name,
          context: { address, database, prefix: `b${at}:`, index },
        })),
      ),
    );
    for (const team of teams) {
      const length = Math.max(ms, plan.ms * 2);
      // The checks after a round take other paths, for which V8 throws its optimised code away once.
      await play(row, team, servers, length / 2);
      const { rate } = await play(row, team, servers, length);
      const left = Math.min((WARM_CALLS / rate!) * 1000, plan.ms * LONGEST_WARM_UP) - length;
      if (left > 0 && rate! > FEW_CALLS) await play(row, team, servers, left);
    }
    for (const team of profiled) await team.tell({ do: "start profile" });
    for (let round = 1; round <= Math.min(plan.rounds, row.maxRounds ?? Infinity); round++) {
      // The order rotates, so that nobody always follows the same contender's garbage collection.
      const first = round % teams.length;
      for (const team of [...teams.slice(first), ...teams.slice(0, first)]) {
        figures.get(team.name)!.push(await play(row, team, servers, ms));
      }
    }
    for (const team of profiled) {
      await team.tell((index) => ({
        do: "save profile",
        file: resolve(`${row.id}${index === 0 ? "" : `.${index}`}.cpuprofile`),
      }));
    }
    return judge(row, figures, ms);
  } finally {
    await Promise.all(teams.map((team) => team.stop()));
    await surroundings?.stop();
    await redis.stop();
  }
}

async function play(row: Row, team: Team, servers: RedisServer[], ms: number): Promise<Figures> {
  if (row.flush) await Promise.all(servers.map((server) => server.call("FLUSHALL", "SYNC")));
  await team.tell({ do: "prepare", ms });
  const cpuBefore = await cpuSeconds(servers);
  const startAt = Date.now() + (row.processes ? 20 : 0);
  const sample = join(await team.tell<Sample>({ do: "run", turn: { ms, startAt } }));
  const cpu = (await cpuSeconds(servers)) - cpuBefore;
  await team.tell({ do: "verify" });
  return {
    rate: (sample.operations / sample.ms) * 1000,
    p50: percentile(sample.latencies, 0.5),
    p99: percentile(sample.latencies, 0.99),
    nodeCpu: row.runsPrograms ? NaN : sample.cpu! / sample.operations,
    redisCpu: (cpu / sample.operations) * 1e6,
    ...row.figures?.(sample),
  };
}

function join(samples: Sample[]): Sample {
  const notes: Record<string, number[]> = {};
  for (const [name, values] of samples.flatMap((sample) => Object.entries(sample.notes ?? {}))) {
    notes[name] = [...(notes[name] ?? []), ...values];
  }
  return {
    operations: sum(samples.map((sample) => sample.operations)),
    ms: Math.max(...samples.map((sample) => sample.ms)),
    latencies: samples.flatMap((sample) => sample.latencies),
    cpu: sum(samples.map((sample) => sample.cpu!)),
    notes,
  };
}

async function cpuSeconds(servers: RedisServer[]): Promise<number> {
  const reports = await Promise.all(servers.map((server) => server.call("INFO", "cpu")));
  return sum([...reports.join("\n").matchAll(/^used_cpu_(?:sys|user):(\S+)/gm)].map(([, s]) => Number(s)));
}
