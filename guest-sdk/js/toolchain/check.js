// Finds an extension's mistakes without running it, and tells which contributors it defines. It is no full type check:
// untyped code passes, and only what would fail in the sandbox does not.

import ts from "typescript-compiler-api";

import { INJECTED } from "./bundle.js";
import { isAuthored, isOurs, Mistake, SDK, shown } from "./project.js";
import { contributorsOf, FOR_GLOBAL, incomplete, noContributor } from "./words.js";

/** @type {ts.CompilerOptions} */
const OPTIONS = {
  allowJs: true,
  checkJs: true,
  lib: ["lib.esnext.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  noEmit: true,
  paths: { hookwell: [SDK] },
  strict: false,
  strictNullChecks: true,
  types: [],
};

/** What src/guest/globals.ts, the bundler and QuickJS add to the language. */
const GLOBALS = [
  ...Object.keys(INJECTED),
  ...["atob", "btoa", "console", "crypto", "global", "performance", "queueMicrotask", "require"],
];
const UNDEFINED_NAME = [2304, 2552, 2580, 2584, 2591];
const UNKNOWN_IMPORT = [2305, 2724];
const UNKNOWN_PROPERTY = [2339, 2551];

/** @param {ts.Node} node @returns {ts.Node[]} */
function descendants(node, enterFunctions = true) {
  /** @type {ts.Node[]} */
  const found = [];
  node.forEachChild(function visit(child) {
    found.push(child);
    if (enterFunctions || !ts.isFunctionLike(child)) child.forEachChild(visit);
  });
  return found;
}

class Check {
  /** @type {Set<string>} */
  problems = new Set();

  /** @param {string} entry */
  constructor(entry) {
    this.program = ts.createProgram([entry, SDK], OPTIONS);
    this.checker = this.program.getTypeChecker();
    this.sources = this.program.getSourceFiles().filter((it) => isAuthored(it.fileName) && !it.isDeclarationFile);
  }

  /** @param {ts.SourceFile} file @param {number} offset @param {string} message */
  reportAt(file, offset, message) {
    const { line, character } = file.getLineAndCharacterOfPosition(offset);
    this.problems.add(`${shown(file.fileName)}:${line + 1}:${character + 1}: ${message}`);
  }

  /** @param {ts.Node} node @param {string} message */
  report(node, message) {
    this.reportAt(node.getSourceFile(), node.getStart(), message);
  }

  stopAtProblems() {
    const inOrder = [...this.problems].sort(new Intl.Collator("en", { numeric: true }).compare);
    if (inOrder.length) throw new Mistake(inOrder.join("\n"));
  }

  /** @param {string} file */
  exportsOf(file) {
    const source = this.program.getSourceFile(file);
    const module = source && this.checker.getSymbolAtLocation(source);
    return module ? this.checker.getExportsOfModule(module) : [];
  }

  /** @param {ts.Symbol} symbol */
  resolved(symbol) {
    return symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  /** @param {ts.Type} type */
  isTheSdks(type) {
    const declaration = type.getNonNullableType().getSymbol()?.declarations?.[0];
    const file = declaration?.getSourceFile();
    return file !== undefined && isOurs(file.fileName) && !this.program.isSourceFileDefaultLibrary(file);
  }

  /** @param {ts.Type} type */
  isAnswer(type) {
    const cases = type.isUnion() ? type.types : [type];
    return cases.some((it) => it.getSymbol()?.name === "Answer" && this.isTheSdks(it));
  }

  syntax() {
    for (const { file, start, messageText } of this.sources.flatMap((it) => this.program.getSyntacticDiagnostics(it))) {
      this.reportAt(file, start, ts.flattenDiagnosticMessageText(messageText, " "));
    }
  }

  /** Names that nothing defines, and answers that are not returned. @param {ts.SourceFile} file */
  names(file) {
    const nodes = descendants(file);
    for (const { code, start, messageText } of this.program.getSemanticDiagnostics(file)) {
      const node = nodes.find((it) => ts.isIdentifier(it) && it.getStart() === start);
      if (!node) continue;
      const [name, said] = [node.getText(), ts.flattenDiagnosticMessageText(messageText, " ")];
      const isMissing = UNDEFINED_NAME.includes(code) && !GLOBALS.includes(name) && !ts.isPartOfTypeNode(node);
      const isProbed = () => nodes.some((it) => ts.isTypeOfExpression(it) && it.expression.getText() === name);
      if (isMissing && !isProbed()) {
        const advice = FOR_GLOBAL.get(name) ?? /\. (Did you mean '\w+'\?)/.exec(said)?.[1]?.replace("D", "; d") ?? "";
        this.report(node, `\`${name}\` is not defined${advice}`);
      }
      const from = ts.findAncestor(node, ts.isImportDeclaration)?.moduleSpecifier.getText().slice(1, -1);
      if (UNKNOWN_IMPORT.includes(code) && from === "hookwell") this.report(node, said);
      if (UNKNOWN_PROPERTY.includes(code) && ts.isPropertyAccessExpression(node.parent)) {
        const owner = node.parent.expression;
        const hint = /\. (Did you mean .*)/.exec(said)?.[1]?.replace("D", "; d") ?? "";
        if (this.isTheSdks(this.checker.getTypeAtLocation(owner))) {
          this.report(node, `\`${owner.getText()}\` has no \`${name}\`${hint}`);
        }
      }
    }
    for (const { expression } of nodes.filter(ts.isExpressionStatement)) {
      if (ts.isCallExpression(expression) && this.isAnswer(this.checker.getTypeAtLocation(expression))) {
        this.report(expression, "this answer has no effect; return it");
      }
    }
  }

  /**
   * Whether a function returns what the SDK takes from it.
   *
   * @param {string} name @param {ts.Type} found @param {ts.Type} wanted @param {ts.Node} place
   */
  returns(name, found, wanted, place) {
    const { checker } = this;
    const [signature, promised] = [found.getCallSignatures()[0], wanted.getCallSignatures()[0]];
    if (found.flags & ts.TypeFlags.Any || !promised) return;
    if (!signature) return this.report(place, `\`${name}\` must be a function`);
    const awaited = (/** @type {ts.Type} */ type) => checker.getAwaitedType(type) ?? type;
    const allowed = awaited(promised.getReturnType());
    const fits = (/** @type {ts.Type} */ type) => {
      // An arrow function may return anything in passing, but whoever returns an answer expects it to count.
      if (allowed.flags & ts.TypeFlags.Void) return !this.isAnswer(awaited(type));
      return (
        type.flags & ts.TypeFlags.Unknown || checker.isTypeAssignableTo(checker.getWidenedType(awaited(type)), allowed)
      );
    };

    const body = /** @type {ts.FunctionLikeDeclaration | undefined} */ (signature.declaration)?.body;
    const statements = body && ts.isBlock(body) ? descendants(body, false).filter(ts.isReturnStatement) : [];
    const returned = body && !ts.isBlock(body) ? [body] : statements.flatMap((it) => it.expression ?? []);
    /** @type {[ts.Node, ts.Type][]} */
    const candidates = returned.map((node) => [node, checker.getTypeAtLocation(node)]);
    // The whole too, for an annotation or a function from elsewhere.
    candidates.push([place, signature.getReturnType()]);
    const wrong = candidates.find(([, type]) => !fits(type));
    const spelt = (/** @type {ts.Type} */ type) =>
      checker
        .typeToString(awaited(type))
        .replace(/^void \| | \| null\b/g, "")
        .replace(/Answer<"(\w+)">/g, "$1()");
    if (wrong) this.report(wrong[0], `\`${name}\` returns ${spelt(allowed)}, not ${spelt(wrong[1])}`);
  }

  /** Tools or commands. @param {string} name @param {ts.Type} found @param {ts.Type} wanted @param {ts.Node} place */
  offers(name, found, wanted, place) {
    const { checker } = this;
    const [offer, shape] = [wanted.getStringIndexType(), "{ description, run }"];
    if (found.flags & ts.TypeFlags.Any || !offer) return;
    if (!(found.flags & ts.TypeFlags.Object) || found.getCallSignatures().length || checker.isArrayType(found)) {
      return this.report(place, `\`${name}\` must be an object with a ${shape} for each name`);
    }
    for (const property of found.getProperties()) {
      const [type, at] = [checker.getTypeOfSymbol(property), property.valueDeclaration ?? place];
      const [run, promised] = [type.getProperty("run"), offer.getProperty("run")];
      if (type.flags & ts.TypeFlags.Any) continue;
      if (run && promised && type.getProperty("description")) {
        this.returns(
          "run",
          checker.getTypeOfSymbol(run),
          checker.getTypeOfSymbol(promised),
          run.valueDeclaration ?? at,
        );
      } else this.report(at, `\`${name}.${property.name}\` must be a ${shape}`);
    }
  }

  /** @param {string} entry @returns {string[]} The exported names. */
  contributors(entry) {
    const { checker } = this;
    const known = this.exportsOf(SDK).filter(({ name }) => name === "Contributors");
    const wanted = known.flatMap((it) => checker.getDeclaredTypeOfSymbol(this.resolved(it)).getProperties());
    const exported = this.exportsOf(entry).filter((it) => this.resolved(it).flags & ts.SymbolFlags.Value);
    for (const symbol of exported) {
      const [{ name }, place] = [symbol, symbol.declarations?.[0]];
      const contributor = wanted.find((it) => it.name === name);
      if (place && contributor) {
        const types = /** @type {const} */ ([checker.getTypeOfSymbol(symbol), checker.getTypeOfSymbol(contributor)]);
        this[["tools", "commands"].includes(name) ? "offers" : "returns"](name, ...types, place);
      } else if (place) this.report(place, noContributor(name));
    }
    return exported.map(({ name }) => name);
  }
}

/**
 * Returns the contract's names for what `entry` exports, or throws a {@link Mistake}.
 *
 * @param {string} entry
 */
export function check(entry) {
  const it = new Check(entry);
  it.syntax();
  it.stopAtProblems();
  const names = it.contributors(entry);
  for (const file of it.sources) it.names(file);
  const fault = incomplete(names);
  if (fault) it.problems.add(`${shown(entry)}: ${fault}`);
  it.stopAtProblems();
  return contributorsOf(names);
}
