import { setTimeout as sleep } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { bulkhead } from "cockatiel";

export const USERS = 10_000;
export const CONNECTIONS = 20;
export const QUERY_MS = 20;

export interface User {
  id: number;
  name: string;
}

/**
 * Embedded PostgreSQL behind a counter. PGlite has one connection and no network, so a pool and a delay stand
 * in for those of a server.
 */
export class Database {
  queries = 0;
  /** The most queries that were running or queued at one time. */
  peak = 0;
  /** Queries that have read their row, and whose answer is being held back. */
  held = 0;
  private inside = 0;
  private gate: { opened: Promise<void>; from: number | undefined } | undefined;
  private readonly pool = bulkhead(CONNECTIONS, Infinity);

  private constructor(private readonly sql: PGlite) {}

  static async start(): Promise<Database> {
    const sql = await PGlite.create();
    await sql.exec(`
      CREATE TABLE users (id integer PRIMARY KEY, name text NOT NULL);
      INSERT INTO users SELECT n, 'Zoë ' || n FROM generate_series(1, ${USERS}) n`);
    return new Database(sql);
  }

  /** The query that the application's processes send. Only this one is counted. */
  async findUser(id: number, process: number): Promise<User | null> {
    const { gate } = this;
    this.queries++;
    this.peak = Math.max(this.peak, ++this.inside);
    try {
      const [{ rows }] = await this.pool.execute(() =>
        Promise.all([this.sql.query<User>("SELECT * FROM users WHERE id = $1", [id]), sleep(QUERY_MS)]),
      );
      if (gate && (gate.from ?? process) === process) {
        this.held++;
        await gate.opened;
        this.held--;
      }
      return rows[0] ?? null;
    } finally {
      this.inside--;
    }
  }

  /** Holds back the answers to one process, or to all, until the returned function is called. */
  hold(from?: number): () => void {
    let open: () => void;
    this.gate = { opened: new Promise((resolve) => (open = resolve)), from };
    return () => {
      this.gate = undefined;
      open();
    };
  }

  get idle(): boolean {
    return this.inside === 0;
  }

  resetCounts(): void {
    this.queries = 0;
    this.peak = this.inside;
  }

  async rename(id: number): Promise<void> {
    await this.sql.query("UPDATE users SET name = name || '+' WHERE id = $1", [id]);
  }

  /** Every user's present name, by id. */
  async names(): Promise<Map<number, string>> {
    const { rows } = await this.sql.query<User>("SELECT * FROM users");
    return new Map(rows.map(({ id, name }) => [id, name]));
  }
}
