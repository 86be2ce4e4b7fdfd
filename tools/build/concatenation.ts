import ts from "typescript";
import {
  createBinaryExpression,
  isBinaryExpression,
  SyntaxKind,
  type Expression,
  type FunctionVisitor,
  type Plugin,
} from "typescript-to-lua";

/** `(a .. b) .. c` as `a .. (b .. c)`. */
function leanRight(expression: Expression): Expression {
  const joins = (part: Expression): boolean =>
    isBinaryExpression(part) && part.operator === SyntaxKind.ConcatOperator;
  if (!isBinaryExpression(expression) || !joins(expression)) return expression;
  const { left, right } = expression;
  if (!isBinaryExpression(left) || !joins(left)) return expression;
  const tail = leanRight(createBinaryExpression(left.right, right, SyntaxKind.ConcatOperator));
  return leanRight(createBinaryExpression(left.left, tail, SyntaxKind.ConcatOperator));
}

const visit: FunctionVisitor<ts.BinaryExpression | ts.TemplateExpression> = (node, context) =>
  leanRight(context.superTransformExpression(node));

/** Lua joins a chain that leans right in one step. One that leans left makes, and hashes, a string at each `..`. */
export const flatConcatenation: Plugin = {
  visitors: { [ts.SyntaxKind.BinaryExpression]: visit, [ts.SyntaxKind.TemplateExpression]: visit },
};
