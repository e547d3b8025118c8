// Puts the SDK into the project's `node_modules`, as plain JavaScript that talks to the stand-in host, for unit tests.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { build } from "rolldown";

import { ROOT, SDK } from "./project.js";

const FOLDER = resolve(ROOT, "node_modules/hookwell");
const DESCRIPTION = "Made by `hookwell build`, for unit tests";
const BINDINGS = /^import (?:\* as )?wit from "hookwell:extension\/(.+)@.*$/m;
const UTF8 = `export const encode = (text) => new TextEncoder().encode(text);
export const decode = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);`;

/** @type {import("rolldown").Plugin} */
const onNode = {
  name: "on-node",
  load: (id) => (id === resolve(SDK, "../utf8.ts") ? UTF8 : null),
  transform(code) {
    const from = JSON.stringify(resolve(SDK, "../testing-bindings.ts"));
    return code.replace(
      BINDINGS,
      (_, name) => `import { interfaceOf } from ${from}; const wit = interfaceOf("${String(name)}");`,
    );
  },
};

export async function writeForNode() {
  const manifest = resolve(FOLDER, "package.json");
  // A package of that name that the author installed stays.
  if (existsSync(manifest) && !readFileSync(manifest, "utf8").includes(DESCRIPTION)) return;
  const input = { index: SDK, testing: resolve(SDK, "../testing.ts") };
  const options = { platform: /** @type {const} */ ("node"), tsconfig: false, transform: { target: "node20" } };
  await build({
    ...options,
    input,
    plugins: [onNode],
    logLevel: "silent",
    output: { dir: FOLDER, chunkFileNames: "sdk.js" },
  });
  const exports = { ".": "./index.js", "./testing": "./testing.js" };
  writeFileSync(manifest, JSON.stringify({ name: "hookwell", description: DESCRIPTION, type: "module", exports }));
}
