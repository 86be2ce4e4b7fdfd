import ts from "typescript";
import { problemAt } from "./problem";
import { membersOf } from "./project";

/** Each form that a reply can take, as the caller receives it. Refuses what Redis would change or drop. */
export function repliesOf(checker: ts.TypeChecker, node: ts.TypeNode): string[] {
  // Sorted, because the checker's order depends on which other files it has seen.
  const forms = (types: ts.Type[]): string[] => [...new Set(types.map(form))].sort();
  const union = (type: ts.Type): string => forms(membersOf(type)).join(" | ");
  const list = (item: ts.Type): string => (item.isUnion() ? `(${union(item)})[]` : `${union(item)}[]`);

  function form(type: ts.Type): string {
    if (type.isStringLiteral() || type.isNumberLiteral()) return JSON.stringify(type.value);
    if (checker.isTypeAssignableTo(type, checker.getStringType()) && !(type.flags & ts.TypeFlags.Any))
      return "string";
    if (type.flags & ts.TypeFlags.Number) return "number";
    if (checker.typeToString(type) === "false") return "null";
    if (checker.isTupleType(type)) return tuple(type as ts.TupleTypeReference);
    const item = checker.isArrayType(type) ? type.getNumberIndexType() : undefined;
    if (item) return list(item);
    throw problemAt(
      node,
      `a reply cannot hold ${checker.typeToString(type)}: use strings, whole numbers, false (for null) and arrays of them`,
    );
  }

  function tuple(type: ts.TupleTypeReference): string {
    const { elementFlags, labeledElementDeclarations } = type.target;
    const items = checker.getTypeArguments(type).map((item, index) => {
      const label = labeledElementDeclarations?.[index]?.name.getText();
      const flags = elementFlags[index] ?? ts.ElementFlags.Required;
      if (flags & ts.ElementFlags.Rest) return label ? `...${label}: ${list(item)}` : `...${list(item)}`;
      // A nil ends an array, which is harmless only in the last place.
      if (flags & ts.ElementFlags.Optional && index === elementFlags.length - 1) {
        const present = forms(
          membersOf(item).filter((member) => !(member.flags & ts.TypeFlags.Undefined)),
        ).join(" | ");
        return label ? `${label}?: ${present}` : `(${present})?`;
      }
      return label ? `${label}: ${union(item)}` : union(item);
    });
    return `[${items.join(", ")}]`;
  }

  return forms(membersOf(checker.getTypeFromTypeNode(node)));
}
