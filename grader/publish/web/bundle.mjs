// node bundle.mjs ASSETS: bundle the page, and copy in what it needs of Pyodide.
import { copyFileSync, mkdirSync } from "node:fs";
import { build } from "esbuild";

const assets = process.argv[2];
const common = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };
await build({
  ...common,
  entryPoints: ["src/page.ts", "src/page.css", "src/formulas.css", "src/worker.ts"],
  splitting: true, // so that the editor and KaTeX do not hold up the text
  format: "esm",
  outdir: assets,
  loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
});
await build({ ...common, entryPoints: ["src/offline.ts"], outdir: assets });
mkdirSync(`${assets}/pyodide`, { recursive: true });
const parts = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"];
for (const name of [...parts, "pyodide-lock.json"]) {
  copyFileSync(`node_modules/pyodide/${name}`, `${assets}/pyodide/${name}`);
}
