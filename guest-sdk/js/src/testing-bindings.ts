// Takes the place of the contract's bindings on Node, where the build points the SDK's imports at it.

/** By interface, and then by function. */
export type Imports = Record<string, Record<string, (...given: never[]) => unknown> | undefined>;

export const bindings: { imports: Imports } = { imports: {} };

/** One interface of the latest stand-in. */
export function interfaceOf(name: string): object {
  function get(_: object, key: string) {
    const lacking = () => {
      throw new Error(`the stand-in host has no \`${name}.${key}\`; test that in a scenario`);
    };
    return bindings.imports[name]?.[key] ?? lacking;
  }
  return new Proxy({}, { get });
}
