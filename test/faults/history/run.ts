import { setTimeout as sleep } from "node:timers/promises";
import type { Topology } from "../../../tools/servers";
import { check } from "./check";
import { Findings } from "./check/findings";
import { Clients } from "./driver/clients";
import { Database } from "./driver/database";
import { deploy } from "./driver/deployment";
import { faultsOf, Saboteur, type FaultKind } from "./driver/faults";
import { planCaches, planEpoch } from "./plan";
import { Random } from "./random";
import { watchStalls } from "./stalls";
import type { Mutation } from "./worker/mutations";

export interface RunOptions {
  topology: Topology;
  seed: number;
  /** The run goes on until it has made this many calls, and has injected each of `faults`. */
  operations: number;
  /** And until it has had this many epochs. */
  epochs?: number;
  /** By default, all that the topology can have. */
  faults?: FaultKind[];
  /** Allows longer faults, and longer calm between them. */
  patient?: boolean;
  mutation?: Mutation;
  onEpoch?: (outcome: Outcome) => void;
}

export interface Outcome {
  operations: number;
  calls: Record<string, number>;
  rejected: number;
  faults: Record<string, number>;
  findings: Findings;
  /** The heap of the worker that is never killed, after each epoch. */
  heap: number[];
}

const FAULTS_PER_EPOCH = 3;

/** Runs epochs until the work is done or a promise is broken. */
export async function run(options: RunOptions): Promise<Outcome> {
  const { topology, seed, mutation, faults = faultsOf(topology), patient = false } = options;
  const findings = new Findings(`seed ${seed} on ${topology}`);
  const outcome: Outcome = { operations: 0, calls: {}, rejected: 0, faults: {}, findings, heap: [] };
  const database = new Database(seed, planCaches(seed));
  const saboteur = new Saboteur(database);
  const deployment = await deploy[topology]();
  const clients = new Clients(deployment, database, { seed, mutation });
  // The proxies and the database run here, so a stall of this process is a fault for every client.
  const stalls = watchStalls((start, end) => database.history.faults.push({ kind: "stall", start, end }));
  const shuffler = new Random(seed, "deck");
  const deck: FaultKind[] = [];
  const unfinished = () =>
    outcome.operations < options.operations ||
    outcome.heap.length < (options.epochs ?? 1) ||
    faults.some((kind) => !outcome.faults[kind]);
  const checkEpoch = () => {
    stalls();
    const history = database.endEpoch();
    check(history, findings);
    outcome.operations += history.calls.length;
    for (const { call, error } of history.calls) {
      outcome.calls[call] = (outcome.calls[call] ?? 0) + 1;
      if (error) outcome.rejected++;
    }
  };
  try {
    await clients.start();
    for (let number = 0; unfinished() && findings.violations.length === 0; number++) {
      const epoch = planEpoch(seed, number);
      const scene = { deployment, clients, epoch, patient, random: new Random(seed, "faults", number) };
      const calm = () => sleep(patient ? 1000 : 350);
      // Checking the last epoch kept the proxies still.
      await clients.recover(false);
      await saboteur.notice(scene, false);
      await clients.begin(epoch);
      await sleep(1000);
      for (let round = 0; round < Math.min(FAULTS_PER_EPOCH, faults.length); round++) {
        if (deck.length === 0) deck.push(...shuffler.shuffled(faults));
        for (const kind of await saboteur.strike(scene, deck.pop()!)) {
          outcome.faults[kind] = (outcome.faults[kind] ?? 0) + 1;
        }
        await calm();
      }
      outcome.heap.push((await clients.drain()) ?? NaN);
      await saboteur.notice(scene, false);
      checkEpoch();
      options.onEpoch?.(outcome);
    }
    await Promise.all(clients.all.map((client) => client.close()));
    checkEpoch();
    return outcome;
  } catch (cause) {
    throw new Error(`The run of ${findings.run} could not go on`, { cause });
  } finally {
    stalls.stop();
    await clients.stop();
    await deployment.stop();
  }
}
