import table from "redis-commands/commands.json";
import ts from "typescript";
import { type Problem, problemAt } from "./problem";
import { membersOf, type Project, walk } from "./project";
import { isKey } from "./signature";

interface CommandFacts {
  /** Counts the name; negative for "at least". */
  arity: number;
  flags: string[];
  keyStart: number;
  keyStop: number;
  step: number;
}

const COMMANDS = new Map<string, CommandFacts>(Object.entries(table));

export function hasFlag(command: string, flag: string): boolean {
  return COMMANDS.get(command.toLowerCase())?.flags.includes(flag) ?? false;
}

/** Checks each `redis.call` and `redis.pcall` against Redis's command table, and lists the commands. */
export function checkCommands(
  project: Project,
  statements: ts.Statement[],
): { commands: string[]; problems: Problem[] } {
  const commands = new Set<string>();
  const problems: Problem[] = [];
  const check = (node: ts.Node): void => {
    if (!ts.isCallExpression(node) || !callsRedis(project, node)) return;
    const [first] = node.arguments;
    for (const name of first ? membersOf(project.checker.getTypeAtLocation(first)) : []) {
      if (!name.isStringLiteral()) {
        problems.push(problemAt(node, "the name of a command must be written out"));
        continue;
      }
      commands.add(name.value.toUpperCase());
      problems.push(...checkCall(project.checker, node, name.value));
    }
  };
  for (const statement of statements) walk(statement, check);
  return { commands: [...commands].sort(), problems };
}

function callsRedis(project: Project, call: ts.CallExpression): boolean {
  const method = project.checker.getTypeAtLocation(call.expression).getSymbol();
  const source = method?.declarations?.[0]?.getSourceFile();
  if (!method || !source) return false;
  return ["call", "pcall"].includes(method.name) && project.pathOf(source) === "runtime/redis.ts";
}

function checkCall(checker: ts.TypeChecker, call: ts.CallExpression, name: string): Problem[] {
  const facts = COMMANDS.get(name.toLowerCase());
  if (!facts) return [problemAt(call, `Redis has no command ${name}`)];

  const count = call.arguments.filter((argument) => !ts.isSpreadElement(argument)).length;
  const spreads = count < call.arguments.length;
  const wanted = Math.abs(facts.arity);
  if ((count < wanted && !spreads) || (count > wanted && facts.arity > 0)) {
    return [
      problemAt(
        call,
        `${name} takes ${facts.arity < 0 ? "at least " : ""}${wanted - 1} argument(s), not ${count - 1}`,
      ),
    ];
  }

  const last = facts.keyStop < 0 ? call.arguments.length + facts.keyStop : facts.keyStop;
  return call.arguments.flatMap((argument, index) => {
    const namesKey =
      facts.step > 0 &&
      index >= facts.keyStart &&
      index <= last &&
      (index - facts.keyStart) % facts.step === 0;
    // A cast would let through a key that the caller never declared, which Cluster cannot route.
    if (!namesKey || (isKey(checker.getTypeAtLocation(argument)) && !ts.isAssertionExpression(argument)))
      return [];
    return problemAt(argument, `argument ${index} of ${name} must be the script's Key`);
  });
}
