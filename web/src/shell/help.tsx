import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../ui/icon";

const KEYS: Record<string, [keys: string, action: string][]> = {
  Anywhere: [
    ["/", "Search the runs, or the logs"],
    ["g", "Go to the runs"],
    ["f", "Go to the fleet"],
    ["i", "Go to the incidents"],
    ["t", "Switch between light and dark"],
    ["?", "Show these keys"],
  ],
  Runs: [
    ["j k", "Next and previous run"],
    ["Enter", "Open it"],
    ["x", "Pick it for a comparison"],
    ["c", "Compare the two that are picked"],
  ],
  Charts: [
    ["+ -", "Zoom in and out; or drag across a chart"],
    ["← →", "Move earlier and later"],
    ["0", "Show the whole run"],
    [", .", "Move the cursor"],
    ["l", "Open the log at the cursor; or click a chart"],
  ],
};

export function Help({ onClose }: { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="help" aria-label="Keyboard shortcuts" onClose={onClose}>
      <form method="dialog" class="row">
        <h2>Keyboard shortcuts</h2>
        <button type="submit" class="quiet push" aria-label="Close">
          <Icon name="close" />
        </button>
      </form>
      {Object.entries(KEYS).map(([place, keys]) => (
        <section key={place}>
          <h3 class="eyebrow">{place}</h3>
          {keys.map(([names, action]) => (
            <p key={names} class="row">
              <span>{action}</span>
              <span class="push">
                {names.split(" ").map((name) => (
                  <kbd key={name}>{name}</kbd>
                ))}
              </span>
            </p>
          ))}
        </section>
      ))}
    </dialog>
  );
}
