import Table from "cli-table3";

/** Escapes control and direction characters, so that text from Redis cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

const BORDERS = ["top", "bottom"]
  .flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`])
  .concat("left", "left-mid", "mid", "mid-mid", "right", "right-mid", "middle");

/** Aligned columns without borders, which read well in logs and suit grep. */
export function table(head: string[], rows: (string | number)[][]): string {
  const lines = new Table({
    head,
    chars: Object.fromEntries(BORDERS.map((name) => [name, ""])),
    style: { head: [], border: [], "padding-left": 0, "padding-right": 2 },
  });
  for (const row of rows) lines.push(row.map((cell) => printable(String(cell))));
  return lines.toString().replace(/ +$/gm, "");
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function printJson(data: unknown): void {
  console.log(JSON.stringify(data, undefined, 2));
}

/** One line on standard error. */
export function complain(message: string): void {
  console.error(`breakwater: ${printable(message.trim().replace(/\s*\n\s*/g, " "))}`);
}
