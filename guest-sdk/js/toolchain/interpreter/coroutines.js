// Turns `async` functions into generators, as the bundler does for a project: QuickJS runs no job during a call. Each
// line keeps its number.

import { parse } from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";

/** The function that runs such a generator. */
export const COROUTINE = "__hookwellCoroutine";
/** A function that returns its argument. A statement that started with a parenthesis would join the one before it. */
export const AWAITED = "__hookwellAwaited";

/** @param {string} code A script with no `import` or `export` left. It becomes the body of a generator. */
export function withoutAsync(code) {
  if (!/\b(async|await)\b/.test(code)) return code;
  const edited = new MagicString(code);
  ancestor(parse(code, { ecmaVersion: "latest", sourceType: "module" }), {
    AwaitExpression({ start, end }) {
      edited.update(start, start + "await".length, `${AWAITED}(yield (`).appendLeft(end, "))");
    },
    Function(node, _, ancestors) {
      if (!node.async) return;
      const parent = /** @type {import("acorn").AnyNode} */ (ancestors.at(-2));
      const isMethod = parent.type === "MethodDefinition" || (parent.type === "Property" && parent.method);
      const keyword = code.indexOf("async", isMethod && parent.value === node ? parent.start : node.start);
      const { start, end } = node.body;
      const given = /\barguments\b/.test(code.slice(start, end)) ? "this, arguments" : "this";
      /** @param {string} block */
      const run = (block) => `${COROUTINE}(function* () ${block}.apply(${given}))`;
      const [before = "", after = ""] = (node.expression ? run("{ return … }") : `{ return ${run("…")} }`).split("…");
      edited
        .update(keyword, keyword + "async".length, " ")
        .prependRight(start, before)
        .appendLeft(end, after);
    },
  });
  return edited.toString();
}
