const ENTER = "\x1b[?1049h\x1b[?25l";
const LEAVE = "\x1b[?25h\x1b[?1049l";
const HOME = "\x1b[H";
const CLEAR_LINE = "\x1b[2K";
const CLEAR_BELOW = "\x1b[J";
const QUIT_KEYS = ["q", "Q", "\x03", "\x04"];

export type Frame = (width: number, height: number) => string[];

/** A terminal's width, or no limit for a pipe. */
export function outputWidth(): number {
  return process.stdout.isTTY && process.stdout.columns > 0 ? process.stdout.columns : Infinity;
}

/** The terminal's second screen, so that what was there before comes back at the end. */
export class Screen {
  private frame: Frame = () => [];

  static get available(): boolean {
    return outputWidth() < Infinity && process.env.TERM !== "dumb";
  }

  constructor(private readonly quit: () => void) {
    process.stdout.on("resize", this.draw).write(ENTER);
    if (process.stdin.isTTY) process.stdin.setRawMode(true).on("data", this.onKeys);
  }

  show(frame: Frame): void {
    this.frame = frame;
    this.draw();
  }

  close(): void {
    if (process.stdin.isTTY) process.stdin.setRawMode(false).off("data", this.onKeys).pause();
    process.stdout.off("resize", this.draw).write(LEAVE);
  }

  private readonly onKeys = (keys: Buffer): void => {
    if (QUIT_KEYS.some((key) => keys.includes(key))) this.quit();
  };

  private readonly draw = (): void => {
    const { columns, rows } = process.stdout;
    const lines = this.frame(columns, rows);
    const shown = lines.slice(0, Math.max(rows - 2, 1));
    const footer = lines.length > shown.length ? "q quits; top --once shows the rest" : "q quits";
    const text = [...shown, "", footer.slice(0, columns - 1)].map((line) => CLEAR_LINE + line).join("\n");
    process.stdout.write(HOME + text + CLEAR_BELOW);
  };
}
