import type { Place } from "../../scripts/connection/address";

export type Endpoint = Place;

export function label(endpoint: Endpoint): string {
  if ("path" in endpoint) return endpoint.path;
  const { host, port } = endpoint;
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** One data server of a deployment. */
export interface Node {
  readonly endpoint: Endpoint;
  readonly role: "primary" | "replica";
  /** A single server's replica: often out of a client's reach, and promoted by nothing that we know of. */
  readonly optional?: boolean;
}

export interface Deployment {
  readonly topology: "single" | "sentinel" | "cluster";
  /** Primaries first. */
  readonly nodes: readonly Node[];
}

/** The servers that hold each key once between them. The one server that was named may be a replica. */
export function holdersOf({ topology, nodes }: Deployment): Node[] {
  return nodes.filter(({ role, optional }) => (topology === "single" ? !optional : role === "primary"));
}
