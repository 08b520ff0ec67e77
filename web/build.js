// Bundles the TypeScript with the modules that wasm-bindgen has written. `scripts/web` runs it.
//     node build.js MODULES package|page FOLDER

import { copyFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { build } from "esbuild";

const [modules, what, folder] = process.argv.slice(2);
const common = {
  absWorkingDir: import.meta.dirname,
  outdir: resolve(folder),
  bundle: true,
  format: "esm",
  target: "es2022",
  alias: Object.fromEntries(
    ["native", "decoders", "demo"].map((name) => [`proscenium-${name}`, resolve(modules, `${name}.js`)]),
  ),
};

if (what === "package") {
  await build({
    ...common,
    entryPoints: ["js/proscenium.ts", "js/worker.ts"],
    splitting: true,
    chunkNames: "[name]-[hash]",
  });
  copyFileSync(join(modules, "native_bg.wasm"), join(folder, "proscenium.wasm"));
  copyFileSync(join(modules, "decoders_bg.wasm"), join(folder, "decoders.wasm"));
} else {
  // The page shares the package's one copy, which the element is defined by.
  const packaged = {
    name: "packaged",
    setup: (bundler) =>
      bundler.onResolve({ filter: /\/proscenium\.js$/ }, () => ({ path: "./proscenium.js", external: true })),
  };
  const loader = { ".wgsl": "text", ".html": "copy" };
  await build({
    ...common,
    entryPoints: ["site/page.ts", "site/page.css", "site/index.html"],
    loader,
    plugins: [packaged],
  });
  copyFileSync(join(modules, "demo_bg.wasm"), join(folder, "demo.wasm"));
  copyFileSync(join(import.meta.dirname, "../assets/robot.glb"), join(folder, "robot.glb"));
}
