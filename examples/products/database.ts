import { Pool } from "pg";
import type { PendingChange } from "redis-breakwater";

export interface Fields {
  name: string;
  category: string;
  cents: number;
}

/** `pg` returns BIGINT as text, which Breakwater takes as a key and as a version. */
export interface Product extends Fields {
  id: string;
  version: string;
}

const PAGE = 50;

/** Plain SQL, which knows nothing of the cache. */
export class Database {
  readonly pool: Pool;

  constructor(connectionString: string) {
    this.pool = new Pool({ connectionString, max: 10 });
  }

  async find(id: string): Promise<Product | undefined> {
    return (await this.products("SELECT * FROM products WHERE id = $1", id))[0];
  }

  list(category: string, page: number): Promise<Product[]> {
    const sql = "SELECT * FROM products WHERE category = $1 ORDER BY id LIMIT $2 OFFSET $3";
    return this.products(sql, category, PAGE, (page - 1) * PAGE);
  }

  async ids(): Promise<string[]> {
    return (await this.pool.query<{ id: string }>("SELECT id FROM products")).rows.map(({ id }) => id);
  }

  async insert({ name, category, cents }: Fields): Promise<Product> {
    const sql = "INSERT INTO products (name, category, cents) VALUES ($1, $2, $3) RETURNING *";
    return (await this.products(sql, name, category, cents))[0] as Product;
  }

  async update(id: string, { name, category, cents }: Fields): Promise<Product | undefined> {
    const sql = "UPDATE products SET name = $2, category = $3, cents = $4 WHERE id = $1 RETURNING *";
    return (await this.products(sql, id, name, category, cents))[0];
  }

  async stock(id: string): Promise<number> {
    const sql = "SELECT units FROM stock WHERE product_id = $1";
    return (await this.pool.query<{ units: number | null }>(sql, [id])).rows[0]?.units ?? 0;
  }

  /** A batch may arrive twice, or late: the version check makes both harmless. */
  async saveStock(changes: PendingChange<number, string>[]): Promise<void> {
    await this.pool.query(
      `INSERT INTO stock SELECT * FROM unnest($1::bigint[], $2::integer[], $3::bigint[])
       ON CONFLICT (product_id) DO UPDATE SET units = excluded.units, version = excluded.version
       WHERE stock.version < excluded.version`,
      [
        changes.map(({ key }) => key),
        changes.map(({ value }) => value),
        changes.map(({ version }) => version),
      ],
    );
  }

  private async products(sql: string, ...values: unknown[]): Promise<Product[]> {
    return (await this.pool.query<Product>(sql, values)).rows;
  }
}
