import path from "node:path";
import ts from "typescript";
import { type CompilerOptions, parseConfigFileWithSystem } from "typescript-to-lua";
import { messageOf, Problem } from "./problem";

const CONFIG = path.join(__dirname, "../../tstl.json");

/** The sources of one lua-src/ folder, type-checked as Redis will see them. */
export class Project {
  readonly sources: ts.SourceFile[];
  readonly checker: ts.TypeChecker;
  private readonly program: ts.Program;
  private readonly options: CompilerOptions;
  private readonly parsed = new Map<string, ts.SourceFile | undefined>();

  constructor(readonly folder: string) {
    const config = parseConfigFileWithSystem(CONFIG);
    if (config.errors.length > 0) throw new Error(`${CONFIG}: ${config.errors.map(messageOf).join("\n")}`);
    this.options = config.options;
    const names = ts.sys.readDirectory(folder, [".ts"]).sort();
    this.program = ts.createProgram(names, this.options, this.host(new Map()));
    this.checker = this.program.getTypeChecker();
    this.sources = names.flatMap((name) => this.program.getSourceFile(name) ?? []);
  }

  /** A program of generated modules, which see the same globals as the sources. */
  programOf(modules: Map<string, string>): ts.Program {
    const ambient = this.sources
      .filter((source) => source.isDeclarationFile)
      .map((source) => source.fileName);
    return ts.createProgram([...ambient, ...modules.keys()], this.options, this.host(modules));
  }

  typeErrors(source: ts.SourceFile): Problem[] {
    return [
      ...this.program.getSyntacticDiagnostics(source),
      ...this.program.getSemanticDiagnostics(source),
    ].map((diagnostic) => new Problem(source, diagnostic.start ?? 0, messageOf(diagnostic)));
  }

  /** The path below lua-src/, with forward slashes. */
  pathOf(source: ts.SourceFile): string {
    return path.relative(this.folder, source.fileName).replaceAll(path.sep, "/");
  }

  /** What a name stands for, seen through imports. */
  symbolOf(name: ts.Node): ts.Symbol | undefined {
    const symbol = ts.isShorthandPropertyAssignment(name.parent)
      ? this.checker.getShorthandAssignmentValueSymbol(name.parent)
      : this.checker.getSymbolAtLocation(name);
    return symbol && symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  runtimeFunction(module: string, name: string): ts.FunctionDeclaration {
    const source = this.sources.find((candidate) => this.pathOf(candidate) === `runtime/${module}.ts`);
    const found = source && functionNamed(source, name);
    if (!found) throw new Error(`runtime/${module}.ts has no function ${name}`);
    return found;
  }

  private host(modules: Map<string, string>): ts.CompilerHost {
    const host = ts.createCompilerHost(this.options, true);
    return {
      ...host,
      getSourceFile: (name, version) => {
        const text = modules.get(name);
        if (text !== undefined) return ts.createSourceFile(name, text, version, true);
        if (!this.parsed.has(name)) this.parsed.set(name, host.getSourceFile(name, version));
        return this.parsed.get(name);
      },
    };
  }
}

export function functionNamed(source: ts.SourceFile, name: string): ts.FunctionDeclaration | undefined {
  return source.statements
    .filter(ts.isFunctionDeclaration)
    .find((candidate) => candidate.name?.text === name);
}

export function walk(node: ts.Node, visit: (node: ts.Node) => void): void {
  visit(node);
  node.forEachChild((child) => walk(child, visit));
}

export function membersOf(type: ts.Type): ts.Type[] {
  return type.isUnion() ? type.types : [type];
}
