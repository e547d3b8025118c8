// The exports of interpreter.wit. This and the files beside it run in the sandbox, on QuickJS.

import { contributorsOf, incomplete } from "../words.js";
import { AWAITED, COROUTINE } from "./coroutines.js";
import { modules } from "./modules.js";
import { translated } from "./translate.js";

/**
 * What the build takes from the SDK, which lies beside the project and not here.
 *
 * @typedef {object} Sdk
 * @property {object} hookwell
 * @property {typeof import("../../src/guest/script.js")} script
 */

/** Runs a generator as the `async` function that it was. @param {Generator<unknown>} steps */
function coroutine(steps) {
  return new Promise((resolve, reject) => {
    /** @param {"next" | "throw"} how @param {unknown} [value] */
    function step(how, value) {
      try {
        const result = steps[how](value);
        if (result.done) return resolve(result.value);
        Promise.resolve(result.value).then(step.bind(null, "next"), step.bind(null, "throw"));
      } catch (error) {
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- It is whatever was thrown.
        reject(error);
      }
    }
    step("next");
  });
}

/** @param {Sdk} sdk @param {Record<string, unknown>} extension What the contract's exports call. */
export function interpreter({ hookwell, script }, extension) {
  const available = new Map([["hookwell", hookwell], ...modules]);
  /** @param {string} id */
  const find = (id) => available.get(id.replace(/^node:(?!hookwell)/, ""));
  /** @param {string} id */
  function require(id) {
    const found = find(id);
    if (!found) throw new Error(`cannot find "${id}"`);
    return { ...found, __esModule: true };
  }

  return {
    /** @param {[string, Uint8Array][]} files */
    translate([[file, content] = ["", new Uint8Array()]]) {
      return script.encode(`${file}\n${translated(file, script.decode(content), find)}`);
    },

    /** @param {Uint8Array} code */
    start(code) {
      const [file = "", ...lines] = script.decode(code).split("\n");
      script.runTopLevel(file, () => {
        // The head takes no line of its own, so that each line keeps its number.
        const head = `(function* (exports, require, ${COROUTINE}, ${AWAITED}) {`;
        /** @type {unknown} */
        const made = (0, eval)(`${head}${lines.join("\n")}\n})`);
        const main = /** @type {(...given: unknown[]) => Generator<unknown>} */ (made);
        return coroutine(main(extension, require, coroutine, (/** @type {unknown} */ value) => value));
      });
      const names = Object.keys(extension);
      const fault = incomplete(names);
      // eslint-disable-next-line @typescript-eslint/only-throw-error -- The bindings take this as the result's error.
      if (fault) throw `${file}: ${fault}`;
      return [contributorsOf(names), ""];
    },
  };
}
