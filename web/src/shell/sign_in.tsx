import { useState } from "preact/hooks";
import { signIn } from "../data/http";
import { Empty } from "../ui/states";
import { usePage } from "./page";

export function SignIn() {
  const [token, setToken] = useState("");
  const [problem, setProblem] = useState("");
  usePage("Sign in", true);

  async function submit(event: Event) {
    event.preventDefault();
    try {
      // People paste the whole printed address as often as the token.
      if (await signIn(token.trim().replace(/^.*[?&]token=/, ""))) location.reload();
      else setProblem("The server does not accept that token.");
    } catch {
      setProblem("The token could not be sent. Check it, and that the server still runs.");
    }
  }

  return (
    <Empty icon="lock" title="Sign in">
      <p>
        Open the address that <code>inquest serve</code> printed when it started, or paste a token here.
      </p>
      <form class="row sign-in" onSubmit={submit}>
        <input
          type="password"
          aria-label="Token"
          placeholder="Token"
          autocomplete="off"
          required
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      {problem && (
        <p role="alert" class="toned" data-tone="red">
          {problem}
        </p>
      )}
    </Empty>
  );
}
