import ts from "typescript";
import { createIdentifier, getProgramTranspileResult, type Plugin } from "typescript-to-lua";
import { flatConcatenation } from "./concatenation";
import { keepComments } from "./comments";
import { linkedText } from "./link";
import { messageOf, Problem, problemAt } from "./problem";
import type { Project } from "./project";

/** One script as a single module: its declarations, then its entry point. */
export interface Linked {
  script: ts.Statement;
  statements: ts.Statement[];
  entryPoint: string;
}

/** typescript-to-lua reserves the name `bit` for LuaJIT, but Redis has that library too. */
const allowBit: Plugin = {
  visitors: {
    [ts.SyntaxKind.Identifier]: (node, context) => {
      const symbol = node.text === "bit" ? context.checker.getSymbolAtLocation(node) : undefined;
      const isLibrary = symbol !== undefined && (symbol.flags & ts.SymbolFlags.ValueModule) !== 0;
      return isLibrary ? createIdentifier("bit", node) : context.superTransformExpression(node);
    },
  },
};

/** Returns a function that gives the Lua of each script. They share one program, because making one is slow. */
export function transpiler(project: Project, scripts: Linked[]): (script: Linked) => string | Problem[] {
  const fileOf = ({ script }: Linked): string => script.getSourceFile().fileName;
  const textOf = (linked: Linked): string =>
    linked.statements.map((statement) => `${linkedText(statement).text}\n`).join("") + linked.entryPoint;
  const program = project.programOf(new Map(scripts.map((linked) => [fileOf(linked), textOf(linked)])));

  return (linked) => {
    const { diagnostics, transpiledFiles } = getProgramTranspileResult(ts.sys, () => undefined, {
      program,
      sourceFiles: program.getSourceFiles().filter((source) => source.fileName === fileOf(linked)),
      plugins: [keepComments, allowBit, flatConcatenation],
    });
    if (diagnostics.length > 0) return diagnostics.map((diagnostic) => traceBack(linked, diagnostic));
    const lua = transpiledFiles.map((file) => file.code).join("");
    const polyfills = /^-- Lua Library inline imports$.*^-- End of Lua Library/ms.exec(lua)?.[0] ?? "";
    const forbidden = /\b(debug|os|io|_G)[.[]|\b(require|print)\(/.exec(polyfills);
    if (forbidden) {
      const global = forbidden[1] ?? forbidden[2];
      return [
        problemAt(
          linked.script,
          `a JavaScript feature used here needs the global ${global}, which Redis does not allow`,
        ),
      ];
    }
    return tidy(lua);
  };
}

function traceBack(linked: Linked, diagnostic: ts.Diagnostic): Problem {
  let offset = diagnostic.start ?? Infinity;
  for (const statement of linked.statements) {
    const { text, start } = linkedText(statement);
    if (offset <= text.length)
      return new Problem(statement.getSourceFile(), start + offset, messageOf(diagnostic));
    offset -= text.length + 1;
  }
  return problemAt(linked.script, messageOf(diagnostic));
}

/** Puts a blank line around each top-level function, and returns the reply without a detour. */
function tidy(lua: string): string {
  return lua
    .replace(/^local ____exports = (.*)\nreturn ____exports\n$/m, "return $1")
    .replace(/^end\n/gm, "end\n\n")
    .replace(/^((?!--).+\n)(?=--|local function )/gm, "$1\n")
    .trimEnd();
}
