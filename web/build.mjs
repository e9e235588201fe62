// node build.mjs OUTDIR writes the dashboard and the presence script there as flat files, for the server to embed.

import { copyFile, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = dirname(fileURLToPath(import.meta.url));

/** The licence of every package that has a file in the bundle. */
async function licences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...folders].sort().map(async (folder) => {
    const file = (await readdir(join(web, folder))).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} is bundled, and has no licence file`);
    return `== ${folder.replace("node_modules/", "")} ==\n\n${await readFile(join(web, folder, file), "utf8")}`;
  });
  return (await Promise.all(texts)).join("\n");
}

if (process.argv.length !== 3) {
  console.error("usage: node build.mjs OUTDIR");
  process.exit(2);
}
const outdir = resolve(process.argv[2]);
await mkdir(outdir, { recursive: true });

const common = {
  absWorkingDir: web,
  outdir,
  bundle: true,
  minify: true,
  charset: "utf8",
  target: ["chrome111", "firefox115", "safari16.4"],
  logLevel: "warning",
};

await build({ ...common, entryPoints: { presence: "src/presence/main.ts" }, format: "esm" });
await copyFile(join(web, "src/presence/presence.d.ts"), join(outdir, "presence.d.ts"));

const { metafile } = await build({
  ...common,
  entryPoints: { app: "src/main.tsx", sw: "src/worker/sw.ts" },
  loader: { ".woff2": "file" },
  assetNames: "[name]",
  banner: { js: "/*! The licences of the libraries in here are in licences.txt. */" },
  metafile: true,
});
await writeFile(join(outdir, "licences.txt"), await licences(Object.keys(metafile.inputs)));
for (const name of await readdir(join(web, "public"))) {
  await copyFile(join(web, "public", name), join(outdir, name));
}
