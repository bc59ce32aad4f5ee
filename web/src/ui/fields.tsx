import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys } from "../shell/keys";
import { Icon } from "./icon";

const TYPING_PAUSE_MILLISECONDS = 250;

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** The attributes of an input that reports its text once the typing pauses. */
function useTyping({ value, onChange }: Props) {
  const [draft, setDraft] = useState<string | null>(null);
  const timer = useRef(0);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const commit = (text: string) => {
    clearTimeout(timer.current);
    onChange(text);
    setDraft(null);
  };
  return {
    value: draft ?? value,
    spellcheck: false,
    autocomplete: "off",
    onInput: (event: { currentTarget: HTMLInputElement }) => {
      const text = event.currentTarget.value;
      setDraft(text);
      clearTimeout(timer.current);
      timer.current = setTimeout(() => commit(text), TYPING_PAUSE_MILLISECONDS);
    },
    onKeyDown: (event: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
      if (event.key === "Enter" && draft !== null) commit(draft);
      if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
    },
  };
}

/** The page's search, which `/` focuses. */
export function SearchField(props: Props) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({
    "/": () => {
      input.current?.focus();
      input.current?.select();
    },
  });
  return (
    <label class="search">
      <Icon name="search" />
      <input ref={input} type="search" aria-label={props.label} placeholder={props.label} {...useTyping(props)} />
      <kbd>/</kbd>
    </label>
  );
}

export function TextField(props: Props & { suggestions: string[] }) {
  const list = `suggestions-${props.label}`;
  return (
    <label class="field">
      {props.label}
      <input type="text" list={list} placeholder="Any" {...useTyping(props)} />
      <datalist id={list}>
        {props.suggestions.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </label>
  );
}
