// Builds an extension: `node build.js ENTRY`, in its folder, with the SDK and the contract below `.hookwell/`.
// It writes `.hookwell/built.wasm`, or prints the mistakes and exits with 2, or with 3 if they are in a package.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";

import { check } from "./check.js";
import { writeForNode } from "./for-node.js";
import { ENTRY, Mistake, shown, sources, WORK, WORLD } from "./project.js";
import { CONTRIBUTORS, contributorsOf } from "./words.js";

/** @param {string} path @param {string} text */
function write(path, text) {
  const file = resolve(WORK, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

/** The world's exports, and the code that makes the extension. @param {string} entry */
function ofProject(entry) {
  const contributors = check(resolve(entry));
  const world = `include imports; ${contributors.map((name) => `export ${name};`).join(" ")}`;
  return { contributors, world, code: [`import * as extension from ${JSON.stringify(`../${entry}`)};`] };
}

/** @param {string} name */
function ofPackage(name) {
  const code = [`import * as all from ${JSON.stringify(name)};`, "const extension = { all };"];
  return { contributors: ["guard"], world: "include imports; export guard;", code };
}

function ofInterpreter() {
  const code = [
    `import * as hookwell from "hookwell";`,
    `import * as script from "./sdk/src/guest/script.js";`,
    `import { interpreter } from ${JSON.stringify(resolve(import.meta.dirname, "interpreter/start.js"))};`,
    `const extension = {};`,
    `export const { translate, start } = interpreter({ hookwell, script }, extension);`,
  ];
  return { contributors: contributorsOf([...CONTRIBUTORS.keys()]), world: "include interpreter;", code };
}

/** @param {string | undefined} entry */
async function build(entry) {
  const alone = entry?.match(/^import:(.*)/)?.[1];
  const { contributors, world, code } = alone ? ofPackage(alone) : entry ? ofProject(entry) : ofInterpreter();
  if (entry && !alone) await writeForNode();
  write(WORLD, `world built { ${world} import wasi:random/random@0.2.0; }`);
  const random = "get-random-bytes: func(len: u64) -> list<u8>; get-random-u64: func() -> u64;";
  write("wit/deps/random.wit", `package wasi:random@0.2.0; interface random { ${random} }`);

  const names = contributors.map((name) => name.replace(/-./g, (dash) => dash.slice(1).toUpperCase()));
  const source = [
    `import "./sdk/src/guest/globals.js";`,
    `import { exportsOf } from "./sdk/src/guest/exports.js";`,
    ...code,
    `export const { ${names.join(", ")} } = exportsOf(extension);`,
  ];

  // `jco componentize`, without a second process.
  const command = new URL("cmd/componentize.js", import.meta.resolve("@bytecodealliance/jco"));
  /** @type {unknown} */
  const jco = await import(command.href);
  await /** @type {{ componentize(source: string, options: object): Promise<void> }} */ (jco).componentize(
    write("entry.js", source.join("\n")),
    {
      backend: "quickjs",
      backendQjsDisableAsync: true,
      bundle: true,
      bundleConfig: resolve(import.meta.dirname, "bundle.js"),
      wit: resolve(WORK, "wit"),
      worldName: "built",
      out: resolve(WORK, "built.wasm"),
    },
  );
}

/**
 * What an error says of the author's code, if it is about that.
 *
 * @param {unknown} error
 * @returns {string | undefined}
 */
function mistakes(error) {
  if (error instanceof Mistake) return error.message;
  const { errors, message } =
    /** @type {import("rolldown").RolldownError & { errors?: import("rolldown").RolldownError[] }} */ (error);
  const said = errors?.map((it) => {
    const text = stripVTControlCharacters(it.message).trimEnd();
    return it.id && it.loc ? `${shown(it.id)}:${it.loc.line}: ${text}` : text;
  });
  if (said) return said.join("\n");
  const thrown = /Failed to evaluate user JavaScript module: Failed to [\w ]+: ([^]*)/.exec(message)?.[1]?.trim();
  if (thrown === undefined) return undefined;
  // An exception's stack names the author's files. What QuickJS cannot parse, such as a pattern, has the bundle's line.
  const [, file = -1, line] = sources.lines[Number(/entry\.js:(\d+)/.exec(thrown)?.[1]) - 1]?.[0] ?? [];
  const places = [...thrown.matchAll(/ \((.+:\d+)\)$/gm)].map((match) => match[1]);
  const place = sources.files[file] && `${sources.files[file]}:${String(line)}`;
  return `${place ?? places.find((it) => !it?.includes("node_modules/")) ?? "the top level"}: ${thrown}`;
}

// jco reports its success there.
console.log = () => undefined;
try {
  await build(ENTRY);
} catch (error) {
  const said = mistakes(error);
  if (said === undefined) throw error;
  process.stdout.write(said);
  process.exitCode = /^(the top level|\S*node_modules\/)/.test(said) ? 3 : 2;
}
