import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** A path from the root, without its extension. */
function nameOf(path) {
  return relative(root, path)
    .replaceAll(sep, "/")
    .replace(/\.m?[jt]s$/, "")
    .replace(/^client$/, "client/index");
}

/**
 * An ESLint rule that keeps imports pointing down a list of layers, each a list of folders and modules.
 * `no-restricted-imports` only sees the text, in which `../stats` is a different module from each folder.
 */
export const layers = {
  meta: {
    type: "problem",
    schema: [{ type: "array", items: { type: "array", items: { type: "string" } } }],
    messages: {
      upward: "{{from}} may not import {{to}}, which is in a layer above it (see docs/architecture.md).",
      unplaced: "{{name}} is in no layer: add it to LAYERS in eslint.config.mjs.",
    },
  },

  create(context) {
    const rankOf = (name) =>
      context.options[0].findIndex((layer) => layer.some((part) => `${name}/`.startsWith(`${part}/`)));
    const from = nameOf(context.filename);
    const rank = rankOf(from);
    if (rank < 0)
      return { Program: (node) => context.report({ node, messageId: "unplaced", data: { name: from } }) };

    function check({ source }) {
      if (typeof source?.value !== "string" || !source.value.startsWith(".")) return;
      const to = nameOf(resolve(dirname(context.filename), source.value));
      if (rankOf(to) > rank) context.report({ node: source, messageId: "upward", data: { from, to } });
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};
