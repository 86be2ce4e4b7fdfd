import ts from "typescript";
import { type Problem, problemAt } from "./problem";
import { type Project, walk } from "./project";

/** The top-level declarations that the roots reach, each after those that it uses. */
export function reach(project: Project, roots: ts.Statement[]): ts.Statement[] {
  const seen = new Set<ts.Statement>();
  const ordered: ts.Statement[] = [];
  const add = (statement: ts.Statement): void => {
    if (seen.has(statement)) return;
    seen.add(statement);
    walk(statement, (node) => {
      if (!ts.isIdentifier(node)) return;
      for (const declaration of project.symbolOf(node)?.declarations ?? []) {
        const used = topLevelStatement(declaration);
        if (used && !used.getSourceFile().isDeclarationFile) add(used);
      }
    });
    ordered.push(statement);
  };
  roots.forEach(add);
  return ordered;
}

function topLevelStatement(declaration: ts.Declaration): ts.Statement | undefined {
  const variable = ts.isBindingElement(declaration)
    ? ts.walkUpBindingElementsAndPatterns(declaration)
    : declaration;
  const node = ts.isVariableDeclaration(variable) ? variable.parent.parent : variable;
  return !ts.isSourceFile(node) && ts.isSourceFile(node.parent) && ts.isStatement(node) ? node : undefined;
}

export function namesOf(statement: ts.Statement): ts.Identifier[] {
  const bound = (name: ts.BindingName): ts.Identifier[] =>
    ts.isIdentifier(name)
      ? [name]
      : [...name.elements].filter(ts.isBindingElement).flatMap((part) => bound(part.name));
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.flatMap(({ name }) => bound(name));
  const name = ts.getNameOfDeclaration(statement as ts.DeclarationStatement);
  return name && ts.isIdentifier(name) ? [name] : [];
}

/** All declarations of a script share one scope, so each name may be used once. */
export function checkNames(project: Project, statements: ts.Statement[]): Problem[] {
  const owners = new Map<string, ts.SourceFile>();
  return statements.flatMap((statement) =>
    namesOf(statement).flatMap((name) => {
      const owner = owners.get(name.text) ?? name.getSourceFile();
      owners.set(name.text, owner);
      if (owner === name.getSourceFile()) return [];
      return problemAt(
        name,
        `${name.text} is also declared in ${project.pathOf(owner)}, and one script uses both`,
      );
    }),
  );
}

/** Linking drops imports and keeps only declarations, so nothing else may matter. */
export function checkLinkable(source: ts.SourceFile): Problem[] {
  const problems: Problem[] = [];
  for (const statement of source.statements) {
    if (ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement)) {
      walk(statement, (node) => {
        const renamed = (ts.isImportSpecifier(node) || ts.isExportSpecifier(node)) && node.propertyName;
        if (renamed || ts.isNamespaceImport(node) || ts.isNamespaceExport(node)) {
          problems.push(problemAt(node, "import each name as it was declared, without `as`"));
        }
      });
    } else if (namesOf(statement).length === 0 && !ts.isEmptyStatement(statement)) {
      problems.push(
        problemAt(statement, "only declarations may stand at the top level: this would never run"),
      );
    }
  }
  return problems;
}

/** A declaration with its own comments and without `export`, and where in its file that text starts. */
export function linkedText(statement: ts.Statement): { text: string; start: number } {
  const { text } = statement.getSourceFile();
  const start = statement.getStart(undefined, true);
  const head = statement.getStart();
  const body = text
    .slice(head, statement.end)
    .replace(/^export\s+(default\s+)?/, (words) => " ".repeat(words.length));
  return { text: text.slice(start, head) + body, start };
}
