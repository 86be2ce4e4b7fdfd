import ts from "typescript";
import type * as tstl from "typescript-to-lua";

/** The text of a declaration's doc comment, without its tags. */
export function docOf(node: ts.Node): string {
  const doc = ts.getJSDocCommentsAndTags(node).at(-1);
  return clean(ts.getTextOfJSDocComment(doc?.comment)).replace(/^- /, "");
}

/** The text after a tag of a declaration's doc comment, or `undefined` without that tag. */
export function tagOf(node: ts.Node, name: string): string | undefined {
  const tag = ts.getJSDocTags(node).find((candidate) => candidate.tagName.text === name);
  return tag && clean(ts.getTextOfJSDocComment(tag.comment));
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function clean(text = ""): string {
  return text.replaceAll("\r\n", "\n").trim();
}

const withLineComments = (node: ts.Statement, context: tstl.TransformationContext): tstl.Statement[] => {
  const statements = context.superTransformStatements(node);
  const first = statements[0];
  if (!first || node.pos < 0) return statements;
  const { text } = context.sourceFile;
  const comments = [
    ...(ts.getLeadingCommentRanges(text, node.pos) ?? []),
    // In `if (a) b; // why`, both statements end at the comment.
    ...((ts.getParseTreeNode(node)?.parent.end === node.end
      ? undefined
      : ts.getTrailingCommentRanges(text, node.end)) ?? []),
  ]
    .filter((range) => range.kind === ts.SyntaxKind.SingleLineCommentTrivia)
    .map((range) => ` ${text.slice(range.pos + 2, range.end).trim()}`)
    .filter((comment) => !/^ (eslint-|prettier-|@ts-)/.test(comment));
  if (comments.length > 0) first.leadingComments = [...comments, ...(first.leadingComments ?? [])];
  return statements;
};

/** typescript-to-lua keeps doc comments; this keeps the `//` ones too, which give the reasons. */
export const keepComments: tstl.Plugin = {
  visitors: {
    [ts.SyntaxKind.VariableStatement]: withLineComments,
    [ts.SyntaxKind.ExpressionStatement]: withLineComments,
    [ts.SyntaxKind.IfStatement]: withLineComments,
    [ts.SyntaxKind.ReturnStatement]: withLineComments,
    [ts.SyntaxKind.ForStatement]: withLineComments,
    [ts.SyntaxKind.ForOfStatement]: withLineComments,
    [ts.SyntaxKind.WhileStatement]: withLineComments,
    [ts.SyntaxKind.SwitchStatement]: withLineComments,
  },
};
