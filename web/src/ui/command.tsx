import { useRef, useState } from "preact/hooks";
import { Icon } from "./icon";

export function Command({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // Plain HTTP to another host has no clipboard API.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      if (!document.execCommand("copy")) return;
    }
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }

  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" class="quiet" aria-label={copied ? "Copied" : "Copy"} title="Copy" onClick={copy}>
        <Icon name={copied ? "check" : "copy"} />
      </button>
    </div>
  );
}
