// Checks a script, and makes it the body of a function. Each line keeps its number.

import { parse } from "acorn";
import { full } from "acorn-walk";
import { analyze, extract_names as namesIn } from "periscopic";
import { transform } from "sucrase";

import { CONTRIBUTORS, FOR_GLOBAL, hint, isReplaced, noContributor, noModule } from "../words.js";
import { withoutAsync } from "./coroutines.js";

/** @import { AnyNode, Identifier, Literal, Program } from "acorn" */
/** @typedef {(id: string) => object | undefined} Find The module of this name, if a script has it. */
/** @typedef {Generator<[Pick<AnyNode, "loc">, string]>} Mistakes */

const PROJECT = "make it a project, with `hookwell new NAME --lang js`";
const ANSWERS = ["abort", "allow", "ask", "deny"];

/** @param {Identifier | Literal} node */
const nameOf = (node) => (node.type === "Identifier" ? node.name : String(node.value));

/** @param {Program} tree @param {Find} find @returns {Mistakes} */
function* wrongImports(tree, find) {
  for (const node of tree.body) {
    if (!("source" in node) || !node.source) continue;
    const id = nameOf(node.source);
    const names = Object.keys(find(id) ?? {});
    if (!names.length) {
      const isNodes = id.startsWith("node:") || isReplaced(id);
      yield [node, isNodes ? noModule(id) : `a script is one file with no packages; to use "${id}", ${PROJECT}`];
      continue;
    }
    for (const it of node.type === "ImportDeclaration" ? node.specifiers : []) {
      if (it.type === "ImportNamespaceSpecifier") continue;
      const name = it.type === "ImportSpecifier" ? nameOf(it.imported) : "default";
      if (!names.includes(name)) yield [it, `"${id}" has no \`${name}\`${hint(name, names)}`];
    }
  }
}

/** @param {Program} tree @returns {Mistakes} */
function* wrongExports(tree) {
  for (const node of tree.body) {
    if (node.type === "ExportDefaultDeclaration") yield [node, noContributor("default")];
    if (node.type !== "ExportNamedDeclaration") continue;
    const { declaration, specifiers } = node;
    const declared =
      declaration?.type === "VariableDeclaration" ? declaration.declarations : [declaration ?? []].flat();
    const patterns = declared.map(({ id }) => /** @type {import("estree").Pattern} */ (id));
    const names = [...patterns.flatMap((id) => namesIn(id)), ...specifiers.map((it) => nameOf(it.exported))];
    for (const name of names.filter((it) => !CONTRIBUTORS.has(it))) yield [node, noContributor(name)];
  }
}

/** What cannot work, wherever it stands. @param {Program} tree @param {Find} find @returns {Mistakes} */
function* wrongCode(tree, find) {
  /** @type {AnyNode[]} */
  const nodes = [];
  full(tree, (node) => nodes.push(node));
  const { globals, scope } = analyze(/** @type {import("estree").Program} */ (/** @type {unknown} */ (tree)));
  const probed = nodes.flatMap((it) => (it.type === "UnaryExpression" && it.operator === "typeof" ? it.argument : []));
  for (const [name, node] of globals) {
    const isProbed = probed.some((it) => it.type === "Identifier" && it.name === name);
    const isThere = name === "arguments" || /** @type {Record<string, unknown>} */ (globalThis)[name] !== undefined;
    if (isProbed || name === "undefined" || (isThere && !FOR_GLOBAL.has(name))) continue;
    const ours = name in (find("hookwell") ?? {}) ? '; import it from "hookwell"' : "";
    const advice = FOR_GLOBAL.get(name) ?? (ours || hint(name, ["console", ...scope.declarations.keys()]));
    yield [/** @type {AnyNode} */ (node), `\`${name}\` is not defined${advice}`];
  }
  for (const node of nodes) {
    const isAsyncGenerator = "generator" in node && node.generator && node.async;
    if (isAsyncGenerator || (node.type === "ForOfStatement" && node.await)) {
      yield [node, `a script has no \`for await\` and no async generators; ${PROJECT}`];
    }
    if (node.type === "ExpressionStatement" && node.expression.type === "CallExpression") {
      const { callee } = node.expression;
      const name = callee.type === "Identifier" ? callee.name : "";
      if (ANSWERS.includes(name) && scope.declarations.get(name)?.type === "ImportSpecifier") {
        yield [node, "this answer has no effect; return it"];
      }
    }
  }
}

/**
 * Throws a string with a line for each mistake.
 *
 * @param {string} file @param {string} text @param {Find} find
 */
export function translated(file, text, find) {
  /** @type {string[]} */
  let mistakes;
  try {
    const options = { disableESTransforms: true, keepUnusedImports: false };
    const isTyped = /ts$/i.test(file);
    const plain = text.replace(/^#!/, "//");
    const code = isTyped ? transform(plain, { ...options, transforms: ["typescript"] }).code : plain;
    const tree = parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });
    const found = [...wrongImports(tree, find), ...wrongExports(tree), ...wrongCode(tree, find)];
    const placed = found.map(([{ loc }, message]) => ({ line: loc?.start.line ?? 1, message }));
    mistakes = placed.sort((a, b) => a.line - b.line).map(({ line, message }) => `${file}:${line}: ${message}`);
    if (!mistakes.length) return withoutAsync(transform(code, { ...options, transforms: ["imports"] }).code);
  } catch (error) {
    const { loc, message } = /** @type {Error & { loc?: { line: number } }} */ (error);
    mistakes = [`${file}:${loc?.line ?? 1}: invalid syntax: ${message.replace(/ \(\d+:\d+\)$/, "")}`];
  }
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The bindings take this as the result's error.
  throw mistakes.join("\n");
}
