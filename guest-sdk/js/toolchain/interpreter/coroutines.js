// Turns `async` functions into generators, as the bundler does for a project: QuickJS runs no job during a call. Each
// line keeps its number.

import { parse } from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";

/** The function that runs such a generator. */
export const COROUTINE = "__hookwellCoroutine";
/** A function that returns its argument. A statement that started with a parenthesis would join the one before it. */
export const AWAITED = "__hookwellAwaited";
/** Gives an object's methods the `super` of the code around it. */
const PARENT = "__proto__: new Proxy({}, { get: (_, key) => super[key] })";

/** @param {string} code A script with no `import` or `export` left. It becomes the body of a generator. */
export function withoutAsync(code) {
  if (!/\b(async|await|meta)\b/.test(code)) return code;
  const edited = new MagicString(code);
  /** The functions in which `super` has a meaning, and is used. */
  const withSuper = new Set();
  ancestor(parse(code, { ecmaVersion: "latest", sourceType: "module" }), {
    AwaitExpression({ start, end }) {
      edited.update(start, start + "await".length, `${AWAITED}(yield (`).appendLeft(end, "))");
    },
    MetaProperty({ start, end, meta }) {
      if (meta.name === "import") edited.update(start, end, `${AWAITED}({ main: false })`);
    },
    Super(_, __, ancestors) {
      const owner = ancestors.findLastIndex((it) =>
        /^(FunctionExpression|PropertyDefinition|StaticBlock)$/.test(it.type),
      );
      for (const node of ancestors.slice(owner)) withSuper.add(node);
    },
    Function(node, _, ancestors) {
      if (!node.async) return;
      const parent = /** @type {import("acorn").AnyNode} */ (ancestors.at(-2));
      const isMethod = parent.type === "MethodDefinition" || (parent.type === "Property" && parent.method);
      const keyword = code.indexOf("async", isMethod && parent.value === node ? parent.start : node.start);
      const { start, end } = node.body;
      const given = /\barguments\b/.test(code.slice(start, end)) ? "this, arguments" : "this";
      /** @param {string} block */
      const generator = (block) =>
        withSuper.has(node) ? `{ ${PARENT}, *run() ${block} }.run` : `function* () ${block}`;
      /** @param {string} block */
      const run = (block) => `${COROUTINE}(${generator(block)}.apply(${given}))`;
      const [before = "", after = ""] = (node.expression ? run("{ return … }") : `{ return ${run("…")} }`).split("…");
      edited
        .update(keyword, keyword + "async".length, " ")
        .prependRight(start, before)
        .appendLeft(end, after);
    },
  });
  return edited.toString();
}
