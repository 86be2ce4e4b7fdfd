import { type ClusterDeployment, type RedisServer, startCluster, startRedis, until } from "../servers";
import { Application } from "./application";
import { Database } from "./database";
import type { Outcome, Scenario } from "./scenario";
import type { Side } from "./sides";

/** The servers and processes of one drill. */
export class Grounds {
  private readonly redis = startRedis();
  private readonly database = this.redis.then(() => Database.start());
  private readonly app = new Application(this.database);
  private cluster: Promise<ClusterDeployment> | undefined;

  /** Resolves when all is up, and has run once, so that the first scenario is not timed on cold code. */
  async start(rehearsal: Scenario, sides: readonly Side[]): Promise<void> {
    await this.database;
    for (const side of sides) await this.play({ ...rehearsal, id: "rehearsal" }, side);
  }

  /** Starts the cluster ahead of its use, since its nodes need seconds to agree. */
  prepareCluster(): Promise<ClusterDeployment> {
    this.cluster ??= startCluster({ replicas: 0, nodeTimeoutMs: 15_000 });
    // Whoever needs the cluster gets its error.
    this.cluster.catch(() => undefined);
    return this.cluster;
  }

  async play(scenario: Scenario, side: Side): Promise<Outcome> {
    const { app } = this;
    const database = await this.database;
    const deployment = await (scenario.onCluster ? this.prepareCluster() : this.redis);
    const servers: RedisServer[] = "servers" in deployment ? deployment.servers : [deployment];
    const name = `${scenario.id}.${side}`;
    app.revive();
    await Promise.all(
      app.processes.map(({ call }) => call("open", deployment.address, side, name, scenario.settings ?? {})),
    );
    await until("the database has answered the last scenario's queries", () =>
      Promise.resolve(database.idle),
    );
    return scenario.play({ app, database, servers, name });
  }

  async stop(): Promise<void> {
    await this.app.stop();
    await Promise.allSettled([this.redis, this.cluster].map(async (started) => (await started)?.stop()));
  }
}
