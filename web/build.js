// Bundles the page into one HTML template, written as a C++ raw string literal.
// usage: node build.js OUTPUT

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const root = dirname(fileURLToPath(import.meta.url));
const libraries = ["preact", "uplot", "@tanstack/virtual-core", "@dagrejs/dagre", "@dagrejs/graphlib"];

/** @param {string} entry */
function bundle(entry) {
  const { outputFiles } = buildSync({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    legalComments: "none",
    target: ["chrome111", "firefox113", "safari16.4"],
  });
  return outputFiles.map((file) => file.text.trim()).join("");
}

/** @param {string} text */
function hash(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** @param {string} library */
function notice(library) {
  return `${library}\n\n${readFileSync(join(root, "node_modules", library, "LICENSE"), "utf8").trim()}`;
}

const script = bundle("src/main.tsx");
const style = bundle("src/style/index.css");
const policy = [
  "default-src 'none'",
  `script-src ${hash(script)}`,
  `style-src ${hash(style)}`,
  "img-src data:",
  "connect-src @CONNECT@",
  "base-uri 'none'",
  "form-action 'none'",
];

// The empty icon keeps browsers from asking for one.
const page = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>culprit</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. It makes no network request.</noscript>
<div id="app"></div>
<script type="application/json" id="page">@PAGE@</script>
<script>${script}</script>
<!-- This page holds these libraries.

${libraries.map(notice).join("\n\n\n")}
-->
</body>
</html>
`;

for (const marker of ["@CONNECT@", "@PAGE@", ")culprit_page"]) {
  if (`${script}${style}`.includes(marker)) throw new Error(`The bundle must not hold ${marker}`);
}
const output = process.argv[2];
if (!output) throw new Error("usage: node build.js OUTPUT");
mkdirSync(dirname(output), { recursive: true });
writeFileSync(output, `R"culprit_page(${page})culprit_page"\n`);
