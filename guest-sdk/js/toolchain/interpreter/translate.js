// Checks a script, and makes it the body of a function. Each line keeps its number.

import { parse } from "acorn";
import { full } from "acorn-walk";
import { analyze } from "eslint-scope";
import { transform } from "sucrase";

import { CONTRIBUTORS, FOR_GLOBAL, hint, isReplaced, noContributor, noModule } from "../words.js";
import { withoutAsync } from "./coroutines.js";

/** @import { AnyNode, Identifier, Literal, Program } from "acorn" */
/** @import { ScopeManager } from "eslint-scope" */
/** @typedef {(id: string) => object | undefined} Find The module of this name, if a script has it. */
/** @typedef {Generator<[{ loc?: { start: { line: number } } | null | undefined }, string]>} Mistakes */

const PROJECT = "make it a project, with `hookwell new NAME --lang js`";
const ANSWERS = ["abort", "allow", "ask", "deny"];
const COMMON_JS = ["exports", "module", "require"];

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

/** @param {Program} tree @param {ScopeManager} scopes @returns {Mistakes} */
function* wrongExports(tree, scopes) {
  for (const node of tree.body) {
    if (node.type === "ExportDefaultDeclaration") yield [node, noContributor("default")];
    if (node.type !== "ExportNamedDeclaration") continue;
    const declared = node.declaration ? scopes.getDeclaredVariables(/** @type {never} */ (node.declaration)) : [];
    const own = declared.filter((it) => it.scope.type === "module").map((it) => it.name);
    const names = [...own, ...node.specifiers.map((it) => nameOf(it.exported))];
    for (const name of names.filter((it) => !CONTRIBUTORS.has(it))) yield [node, noContributor(name)];
  }
}

/**
 * What cannot work, wherever it stands.
 *
 * @param {Program} tree @param {ScopeManager} scopes @param {Find} find @returns {Mistakes}
 */
function* wrongCode(tree, scopes, find) {
  /** @type {AnyNode[]} */
  const nodes = [];
  full(tree, (node) => nodes.push(node));
  const declared = scopes.scopes.find((it) => it.type === "module")?.variables ?? [];
  const probed = nodes.flatMap((it) => (it.type === "UnaryExpression" && it.operator === "typeof" ? it.argument : []));
  const seen = new Set(["undefined", ...probed.map((it) => (it.type === "Identifier" ? it.name : ""))]);
  for (const { identifier } of scopes.globalScope?.through ?? []) {
    const { name } = identifier;
    const isThere = /** @type {Record<string, unknown>} */ (globalThis)[name] !== undefined && !FOR_GLOBAL.has(name);
    if (isThere || seen.has(name)) continue;
    seen.add(name);
    const ours = name in (find("hookwell") ?? {}) ? '; import it from "hookwell"' : "";
    const old = COMMON_JS.includes(name) ? "; use `import` and `export`" : "";
    const advice = FOR_GLOBAL.get(name) ?? (ours || old || hint(name, ["console", ...declared.map((it) => it.name)]));
    yield [identifier, `\`${name}\` is not defined${advice}`];
  }
  for (const { name, identifiers } of declared.filter((it) => ["exports", "require"].includes(it.name))) {
    yield [identifiers[0] ?? tree, `a script's top level cannot have the name \`${name}\`; choose another`];
  }
  for (const node of nodes) {
    const isAsyncGenerator = "generator" in node && node.generator && node.async;
    if (isAsyncGenerator || (node.type === "ForOfStatement" && node.await)) {
      yield [node, `a script has no \`for await\` and no async generators; ${PROJECT}`];
    }
    if (node.type === "ExpressionStatement" && node.expression.type === "CallExpression") {
      const { callee } = node.expression;
      const name = callee.type === "Identifier" && ANSWERS.includes(callee.name) ? callee.name : "";
      if (declared.some((it) => it.name === name && it.defs[0]?.type === "ImportBinding")) {
        yield [node, "this answer has no effect; return it"];
      }
    }
  }
}

/** What a line has of the TypeScript that needs more than its types taken out. @param {string} line */
const needsCompiler = (line) => /^\s*(@\w|(export\s+)?namespace\s+\w+\s*\{)|\baccessor\s+#?\w/.test(line);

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
    const tree = parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true, ranges: true });
    const scopes = analyze(/** @type {never} */ (tree), { ecmaVersion: 2025, sourceType: "module" });
    const found = [...wrongImports(tree, find), ...wrongExports(tree, scopes), ...wrongCode(tree, scopes, find)];
    const placed = found.map(([{ loc }, message]) => ({ line: loc?.start.line ?? 1, message }));
    mistakes = placed.sort((a, b) => a.line - b.line).map(({ line, message }) => `${file}:${line}: ${message}`);
    if (!mistakes.length) return withoutAsync(transform(code, { ...options, transforms: ["imports"] }).code);
  } catch (error) {
    const { loc, message } = /** @type {Error & { loc?: { line: number } }} */ (error);
    mistakes = [`${file}:${loc?.line ?? 1}: invalid syntax: ${message.replace(/ \(\d+:\d+\)$/, "")}`];
  }
  const line = text.split("\n").findIndex(needsCompiler) + 1;
  if (line) mistakes.push(`${file}:${line}: a script has no decorators, \`accessor\` or \`namespace\`; ${PROJECT}`);
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- The bindings take this as the result's error.
  throw mistakes.join("\n");
}
