// The extension that is being built.

import { relative, resolve, sep } from "node:path";

// Taken now, as jco changes the folder.
export const ROOT = process.cwd();
export const WORK = resolve(".hookwell");
export const WORLD = resolve(WORK, "wit/built.wit");
/** The file to build from the project's root, `import:PACKAGE` to try that alone, or nothing for the interpreter. */
export const ENTRY = process.argv[2];
export const SDK = resolve(WORK, "sdk/src/index.ts");

/**
 * Where each line of the bundle came from, once there is one.
 *
 * @type {{ files: string[], lines: number[][][] }}
 */
export const sources = { files: [], lines: [] };

/** What the author must mend. Each line starts with a file. */
export class Mistake extends Error {}

/** @param {string} file */
export const shown = (file) => relative(ROOT, file).replaceAll(sep, "/");

/** Whether a module is the SDK's, the toolchain's, or made up by the bundler. @param {string} id */
export const isOurs = (id) =>
  /^(\0|jco:)/.test(id) || [WORK, import.meta.dirname].some((folder) => resolve(id).startsWith(folder + sep));

/** @param {string} id */
export const isAuthored = (id) => !isOurs(id) && !shown(id).split("/").includes("node_modules");
