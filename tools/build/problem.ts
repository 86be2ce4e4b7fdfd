import ts from "typescript";

/** A reason why a source cannot be built, with its place. */
export class Problem extends Error {
  readonly file: string;
  readonly line: number;

  constructor(source: ts.SourceFile, position: number, message: string) {
    super(message);
    this.file = source.fileName;
    this.line = source.getLineAndCharacterOfPosition(position).line + 1;
  }
}

export function problemAt(node: ts.Node, message: string): Problem {
  return new Problem(node.getSourceFile(), node.getStart(), message);
}

export function messageOf(diagnostic: ts.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n  ");
}
