// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are what this file removes.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;
// Bidirectional overrides could make a line read as another.
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g;

/** A line without its colours, and with only the last state of a progress bar. */
export function plainText(text: string): string {
  const drawn = text.replace(ESCAPES, "").split("\r");
  return (drawn.findLast((part) => part !== "") ?? "").replace(CONTROLS, "");
}
