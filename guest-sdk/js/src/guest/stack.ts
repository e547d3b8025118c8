// Makes stack traces name the author's files, and not the bundle.

/**
 * For each line of the bundle, where its pieces came from: a column, a file's index, and a line in it. The bundler
 * puts it in, and leaves out the SDK.
 */
declare const HOOKWELL_SOURCES: { files: string[]; lines: [column: number, file: number, line: number][][] };

/** The script that the interpreter runs, if this is one. */
export const script: { file?: string } = {};
/** What QuickJS calls the file of code that `eval` has made. */
const EVALUATED = "<input>";

interface CallSite {
  getFileName(): string | null;
  getLineNumber(): number;
  getColumnNumber(): number;
  getFunctionName(): string | null;
}

function source(module: string | null, line: number, column: number): string | undefined {
  if (module === EVALUATED) return script.file && `${script.file}:${line}`;
  const pieces = HOOKWELL_SOURCES.lines[line - 1];
  const piece = pieces?.findLast(([start]) => start < column) ?? pieces?.[0];
  const file = piece && HOOKWELL_SOURCES.files[piece[1]];
  return file && `${file}:${piece[2]}`;
}

export function prepareStackTrace(_: unknown, sites: CallSite[]): string {
  const frames = sites.map((site) => {
    const place = source(site.getFileName(), site.getLineNumber(), site.getColumnNumber());
    return place ? `    at ${site.getFunctionName() ?? "<anonymous>"} (${place})\n` : "";
  });
  return frames.join("");
}

/** The last place in the author's own files that an exception passed, or else where `caller` is defined. */
export function origin(error: unknown, caller?: object): string | undefined {
  const places = Array.from(((error as Partial<Error> | undefined)?.stack ?? "").matchAll(/ \((.+:\d+)\)$/gm));
  const defined = (caller ?? {}) as { fileName?: string; lineNumber?: number; columnNumber?: number };
  const own = places.find((place) => !place[1]?.includes("node_modules/"))?.[1];
  return own ?? source(defined.fileName ?? null, defined.lineNumber ?? 0, defined.columnNumber ?? 0);
}
