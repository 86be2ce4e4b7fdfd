import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import GithubSlugger from "github-slugger";
import { marked } from "marked";
import { root } from "../types/compile";

export interface Page {
  /** From the root. */
  path: string;
  text: string;
  anchors: string[];
  links: string[];
  /** The TypeScript blocks, each with the line of its opening fence. */
  samples: { code: string; line: number }[];
}

export function readPage(path: string): Page {
  const text = readFileSync(join(root, path), "utf8");
  const page: Page = { path, text, anchors: [], links: [], samples: [] };
  const slugger = new GithubSlugger();
  void marked.walkTokens(marked.lexer(text), (token) => {
    if (token.type === "heading") page.anchors.push(slugger.slug(token.text.replace(/\]\(.*?\)/g, "")));
    if (token.type === "link" || token.type === "image") page.links.push(token.href);
    if (token.type === "code" && /^(ts|typescript)\b/.test(token.lang ?? "")) {
      const line = text.slice(0, Math.max(text.indexOf(token.raw), 0)).split("\n").length;
      page.samples.push({ code: token.text, line });
    }
  });
  return page;
}

const markdownIn = (folder: string) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".md") && !file.includes("node_modules"))
    .map((file) => `${folder}/${file}`);

export const pages = ["README.md", "CHANGELOG.md", ...markdownIn("docs"), ...markdownIn("examples")].map(
  readPage,
);
