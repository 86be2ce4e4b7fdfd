import type { Result } from "../harness/judge";
import { ratioText } from "./format";
import { advantage } from "./markdown";

const WIDTH = 900;
const LABELS = 380;
const LINE = 20;
const TOP = 64;
/** The axis runs from 1/16 to 16. Longer bars are cut, and their labels tell the rest. */
const DOUBLINGS = 4;
const DOUBLING = 52;
const EVEN = LABELS + (WIDTH - LABELS) / 2;

const escaped = (text: string): string =>
  text.replaceAll("`", "").replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

const xOf = (ratio: number): number =>
  Math.round(EVEN + Math.max(-DOUBLINGS, Math.min(DOUBLINGS, Math.log2(ratio))) * DOUBLING);

const text = (x: number, y: number, words: string, anchor = "start", more = ""): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}"${more}>${escaped(words)}</text>`;

/** Breakwater's advantage over each row's best peer, on a scale where a loss is as long as an equal win. */
export function chart(heading: string, results: Result[]): string {
  const bars = results.flatMap(({ title, verdicts: [verdict] }) =>
    verdict?.peer ? [{ title, verdict }] : [],
  );
  const height = TOP + bars.length * LINE + 12;
  const axis = Array.from({ length: 2 * DOUBLINGS + 1 }, (_, at) => 2 ** (at - DOUBLINGS)).flatMap(
    (ratio) => [
      `<path d="M${xOf(ratio)} ${TOP - 4}V${height - 8}" stroke="${ratio === 1 ? "#57606a" : "#e4e8ec"}"/>`,
      text(xOf(ratio), TOP - 10, ratio < 1 ? `1/${1 / ratio}` : `${ratio}x`, "middle", ' fill="#57606a"'),
    ],
  );
  const rows = bars.flatMap(({ title, verdict: { figure, value, atLeast, atMost } }, at) => {
    const ratio = advantage(figure, value);
    const [x, y, wins] = [xOf(ratio), TOP + at * LINE, ratio >= 1];
    const bound = atLeast ?? atMost;
    const mark = bound === undefined ? undefined : xOf(advantage(figure, bound));
    const labelX = wins ? Math.max(x, mark ?? x) + 6 : Math.min(x, mark ?? x) - 6;
    return [
      text(12, y + 14, title),
      `<rect x="${Math.min(x, EVEN)}" y="${y + 3}" width="${Math.abs(x - EVEN)}" height="14" fill="${wins ? "#1f77b4" : "#e8710a"}"/>`,
      mark === undefined ? [] : `<path d="M${mark} ${y + 1}v18" stroke="#1f2328" stroke-width="2"/>`,
      text(labelX, y + 14, ratioText(ratio), wins ? "start" : "end"),
    ].flat();
  });
  const marked = bars.some(({ verdict }) => verdict.holds !== undefined);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${escaped(heading)}</title>`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(12, 24, heading, "start", ' font-size="15" font-weight="bold"'),
    text(12, 42, `To the right Breakwater does better.${marked ? " A black mark is the target." : ""}`),
    ...axis,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
