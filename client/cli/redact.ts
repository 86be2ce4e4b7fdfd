const PLAIN_WORD = /^-{0,2}[a-z][a-z-]{0,24}$/;

/**
 * Commander quotes the word that it could not place, which may be an address or `--password=...`.
 * Only what looks like the name of a command or an option is left standing.
 */
export function redactUsageError(message: string): string {
  return message.replace(/(unknown (?:command|option) )'(.*)'/s, (_, lead: string, word: string) => {
    const name = /^--[^=]*|^-./s.exec(word)?.[0] ?? word;
    return PLAIN_WORD.test(name) ? `${lead}'${name}'` : `${lead}(not shown, as it may hold a secret)`;
  });
}
