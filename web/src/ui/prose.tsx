import { capitalised } from "../text/words";

/** A sentence from a report, with what stands between backquotes set as code. */
export function Prose({ text, sentence }: { text: string; sentence?: boolean }) {
  const parts = (sentence ? capitalised(text) : text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
