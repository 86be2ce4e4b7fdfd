import type { FastifyInstance } from "fastify";
import type { Catalog } from "./catalog";
import type { Fields } from "./database";

const object = (properties: Record<string, object>): object => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});
const text = { type: "string", minLength: 1, maxLength: 64, pattern: "^[^\\u0000]*$" };
const count = { type: "integer", minimum: 0, maximum: 1_000_000_000 };
// One spelling for each id: "07" would be cached apart from "7", and no change would reach it.
const params = object({ id: { type: "string", pattern: "^[1-9][0-9]{0,17}$" } });
const body = object({ name: text, category: text, cents: count });
const paging = object({ page: { type: "integer", minimum: 1, maximum: 1000, default: 1 } });

interface ById {
  Params: { id: string };
}

function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw Object.assign(new Error("There is no such product"), { statusCode: 404 });
  return value;
}

export function addRoutes(app: FastifyInstance, catalog: Catalog): void {
  app.get<ById>("/products/:id", { schema: { params } }, async (request) =>
    found(await catalog.find(request.params.id)),
  );

  app.post<{ Body: Fields }>("/products", { schema: { body } }, async (request, reply) =>
    reply.code(201).send(await catalog.create(request.body)),
  );

  app.put<ById & { Body: Fields }>("/products/:id", { schema: { params, body } }, async (request) =>
    found(await catalog.update(request.params.id, request.body)),
  );

  app.get<{ Params: { category: string }; Querystring: { page: number } }>(
    "/categories/:category",
    { schema: { params: object({ category: text }), querystring: paging } },
    (request) => catalog.list(request.params.category, request.query.page),
  );

  app.get<ById>("/products/:id/stock", { schema: { params } }, async (request) => {
    const { id } = found(await catalog.find(request.params.id));
    return { units: await catalog.unitsOf(id) };
  });

  app.put<ById & { Body: { units: number } }>(
    "/products/:id/stock",
    { schema: { params, body: object({ units: count }) } },
    async (request, reply) => {
      const { id } = found(await catalog.find(request.params.id));
      await catalog.setUnits(id, request.body.units);
      return reply.code(202).send({ units: request.body.units });
    },
  );
}
