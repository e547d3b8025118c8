// How jco bundles an extension.

import { readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { decode } from "@jridgewell/sourcemap-codec";

import { ENTRY, isAuthored, isOurs, ROOT, SDK, shown, sources, WORK, WORLD } from "./project.js";
import { noModule } from "./words.js";

/** Node's modules that need no system, which jco supplies. */
const PURE = /^(node:)?(assert|buffer|crypto|events|path|querystring|stream|string_decoder|url|util)(\/|$)/;
const EMPTY = "\0hookwell-empty.cjs";

/**
 * Globals that are bundled only where they are used.
 *
 * @type {Record<string, [module: string, name: string]>}
 */
export const INJECTED = {
  Buffer: ["node:buffer", "Buffer"],
  structuredClone: [fileURLToPath(import.meta.resolve("@ungap/structured-clone")), "default"],
  TextDecoder: ["jco:text-encoding", "TextDecoder"],
  TextEncoder: ["jco:text-encoding", "TextEncoder"],
  URL: ["node:url", "URL"],
  URLSearchParams: ["node:url", "URLSearchParams"],
};

/** Where a file imports a module. @param {string} file @param {string} id */
function placeOf(file, id) {
  const lines = readFileSync(file, "utf8").split("\n");
  return `${shown(file)}:${lines.findIndex((line) => line.replaceAll("'", '"').includes(`"${id}"`)) + 1}`;
}

/** Every import is linked in every hook's process, so the world keeps only those in use. @param {string[]} used */
function narrowImports(used) {
  const imports = used.flatMap((id) => /^hookwell:extension\/(.+)@/.exec(id)?.[1] ?? []).map((it) => `import ${it};`);
  writeFileSync(WORLD, readFileSync(WORLD, "utf8").replace("include imports;", imports.join(" ")));
}

/** @type {import("rolldown").Plugin} */
const hookwell = {
  name: "hookwell",

  options: (options) => ({
    ...options,
    external: [/^hookwell:extension\//, /^wasi:random\//],
    // jco's other globals need imports that the host does not have.
    transform: { ...options.transform, inject: INJECTED },
  }),

  async resolveId(id, importer, options) {
    if (id === "hookwell") return SDK;
    if (id.startsWith("wasi:cli/environment@")) return resolve(SDK, "../guest/environment.ts");
    if (!importer || /^(\0|jco:)/.test(id)) return null;
    if (isOurs(importer)) return id === "promise-polyfill" ? fileURLToPath(import.meta.resolve(id)) : null;
    if (PURE.test(id) || id.startsWith("@oxc-project/runtime")) return null;
    if (isBuiltin(id) && !isAuthored(importer)) return EMPTY;
    if (isBuiltin(id)) this.error(`${placeOf(importer, id)}: ${noModule(id)}`);
    const found = await this.resolve(id, importer, options);
    // A package may `require` what it can do without.
    if (found || (options.kind === "require-call" && !isAuthored(importer))) return found;
    const advice = id.startsWith(".") ? "" : "; if it is on npm, add it to the dependencies in package.json";
    this.error(`${placeOf(importer, id)}: cannot find "${id}"${advice}`);
  },

  load: (id) => (id === EMPTY ? "module.exports = {};" : null),

  // Puts in what src/guest/stack.ts reads, as the bundle's first line.
  generateBundle(_, bundle) {
    for (const [name, chunk] of Object.entries(bundle)) {
      if (chunk.type !== "chunk" || !chunk.map) {
        if (name.endsWith(".map")) Reflect.deleteProperty(bundle, name);
        continue;
      }
      const files = chunk.map.sources.map((file) => (!file || isOurs(file) ? "" : shown(file)));
      const lines = decode(chunk.map.mappings).map((segments) => {
        const pieces = segments.map(([column, file = -1, line = 0]) => [column, files[file] ? file : -1, line + 1]);
        const changes = pieces.filter(
          ([, file, line], at) => file !== pieces[at - 1]?.[1] || line !== pieces[at - 1]?.[2],
        );
        return changes.some(([, file]) => file !== -1) ? changes : [];
      });
      Object.assign(sources, { files, lines: [[], ...lines] });
      chunk.code = `globalThis.HOOKWELL_SOURCES = ${JSON.stringify(sources)};\n${chunk.code}`;
      narrowImports(chunk.imports);
      // For `hookwell` to tell whether the next build can be spared.
      writeFileSync(resolve(WORK, "inputs"), [...this.getModuleIds()].filter((id) => !isOurs(id)).join("\n"));
    }
  },
};

/** @type {import("rolldown").RolldownOptions} */
export default {
  plugins: [hookwell],
  // So low that `await` becomes `then`; see src/guest/promises.ts.
  transform: { target: "es2016" },
  treeshake: { moduleSideEffects: (_, isExternal) => (isExternal ? false : undefined) },
  logLevel: "silent",
  output: {
    // It would drop the exports that follow an author's `throw`. The interpreter's memory counts as each script's.
    minify: !ENTRY,
    sourcemap: "hidden",
    sourcemapExcludeSources: true,
    dir: ROOT,
    sourcemapPathTransform: (file) => resolve(ROOT, file),
  },
};
