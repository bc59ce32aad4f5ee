// Usage: node build.mjs OUTFILE. Writes the dashboard as one HTML file that needs nothing else.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));
const output = process.argv[2];
if (!output) {
  console.error("usage: node build.mjs OUTFILE");
  process.exit(2);
}

// Unlike import, require honours NODE_PATH.
const require = createRequire(import.meta.url);
const { buildSync } = require("esbuild");

function bundle(entry) {
  const { outputFiles } = buildSync({
    entryPoints: [join(here, entry)],
    nodePaths: (process.env.NODE_PATH ?? "")
      .split(delimiter)
      .filter(Boolean)
      .map((path) => resolve(path)),
    bundle: true,
    minify: true,
    write: false,
    legalComments: "none",
    target: ["chrome111", "firefox120", "safari16.4"],
  });
  return outputFiles[0].text.trim();
}

function notice(name) {
  const licence = readFileSync(join(dirname(require.resolve(`${name}/package.json`)), "LICENSE"), "utf8");
  return `${name}: ${licence.match(/^Copyright.*$/m)[0]}, MIT License`;
}

const script = `/*! ${["preact", "uplot"].map(notice).join(". ")}. */\n${bundle("src/main.tsx")}`;
const style = bundle("src/styles/index.css");
if (/<\/script|<script|<!--/i.test(script) || /<\/style/i.test(style)) {
  throw new Error("the bundle holds text that would end its element early");
}
const icon = encodeURIComponent(readFileSync(join(here, "src/icon.svg"), "utf8").replace(/\s+/g, " ").trim());

mkdirSync(dirname(resolve(output)), { recursive: true });
writeFileSync(
  output,
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>inquest</title>
<link rel="icon" href="data:image/svg+xml,${icon}">
<style>${style}</style>
</head>
<body>
<noscript>The dashboard needs JavaScript. The commands inquest runs and inquest diagnose give the same answers.</noscript>
<div id="app"></div>
<!--inquest-data-->
<script>${script}</script>
</body>
</html>
`,
);
