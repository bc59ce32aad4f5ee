import { render } from "preact";
import { savedPage } from "./data/saved_page";
import { setQuery } from "./shell/address";
import { App } from "./shell/app";
import { applyTheme } from "./shell/theme";

// The server has turned the token into a cookie; it must not reach bookmarks or shared links.
if (new URLSearchParams(location.search).has("token")) setQuery({ token: null }, "replace");
applyTheme();
render(<App saved={savedPage} />, document.getElementById("app") as HTMLElement);
