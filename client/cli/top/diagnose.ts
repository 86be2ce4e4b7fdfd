import type { CacheOverview, Overview } from "../../fleet/overview";
import { RULES, type Finding } from "./rules";

export interface CacheDiagnosis extends CacheOverview {
  readonly verdict: Finding["verdict"] | "healthy";
  readonly findings: readonly Finding[];
}

export interface Diagnosis {
  readonly ok: boolean;
  readonly at: string;
  readonly processes: number;
  /** Those in trouble first, then the busiest. */
  readonly caches: readonly CacheDiagnosis[];
}

export function diagnose({ processes, caches }: Overview): Diagnosis {
  const diagnosed = caches.map((cache): CacheDiagnosis => {
    const findings = RULES.flatMap((rule) => rule(cache) ?? []);
    return { ...cache, verdict: findings[0]?.verdict ?? "healthy", findings };
  });
  const troubled = diagnosed.filter(({ verdict }) => verdict !== "healthy");
  return {
    ok: troubled.length === 0,
    at: new Date().toISOString(),
    processes,
    caches: [...troubled, ...diagnosed.filter(({ verdict }) => verdict === "healthy")],
  };
}
