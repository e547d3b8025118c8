// The contract's imports, as componentize-qjs binds them. None is `null`, and an error is thrown as a `payload`.

declare module "hookwell:extension/call@1.2.0" {
  export function current(): object;
  export function resolvePath(path: string): string;
  export function workspaceFolders(): string[];
  export function isCredential(path: string): boolean;
  export function agentFact(agent: string | null, key: string): string;
  export function show(message: string): void;
  export function note(text: string): void;
  export function cite(rule: string): void;
  export function recentMessages(count: number): object[];
  export function localTime(): object;
}

declare module "hookwell:extension/settings@1.2.0" {
  export function all(): string;
  export function get(name: string): string | null;
  export function listsPath(name: string, path: string): boolean;
  export function listsAny(name: string, glob: string): boolean;
}

declare module "hookwell:extension/state@1.2.0" {
  const state: {
    get(scope: string, key: string): Uint8Array | null;
    set(scope: string, key: string, value: Uint8Array): void;
    delete(scope: string, key: string): void;
    listKeys(scope: string, prefix: string): string[];
    compareAndSwap(scope: string, key: string, expected: Uint8Array | null, value: Uint8Array | null): boolean;
  };
  export default state;
}

declare module "hookwell:extension/log@1.2.0" {
  export function write(level: string, message: string): void;
}

declare module "hookwell:extension/workspace@1.2.0" {
  export function read(path: string): Uint8Array;
  export function listEntries(glob: string): object[];
  export function write(path: string, content: Uint8Array): void;
}

declare module "hookwell:extension/facts@1.2.0" {
  export function status(path: string): object;
  export function unsavedBelow(path: string): object[];
  export function namesIn(folder: string): string[];
  export function isCommitted(path: string): boolean;
  export function isBranch(name: string, folder: string | null): boolean;
  export function currentBranch(folder: string | null): string | null;
}

declare module "hookwell:extension/secrets@1.2.0" {
  export function inFile(path: string): string[];
  export function inEnvironment(): string[];
}

declare module "hookwell:extension/shell@1.2.0" {
  export function runs(command: string, cwd: string | null): object[];
  export function files(command: string, cwd: string | null): object[];
  export function replace(command: string, cwd: string | null, changes: object[]): string;
}

declare module "hookwell:extension/exec@1.2.0" {
  export function run(request: {
    command: string;
    arguments: { name: string; values: string[]; extra: string }[];
    cwd: string | null;
    input: Uint8Array;
    extra: string;
  }): { exitCode: number | null; output: Uint8Array; errorOutput: Uint8Array; truncated: boolean };
}

declare module "hookwell:extension/http@1.2.0" {
  export function send(request: {
    method: string;
    url: string;
    headers: [string, string][];
    body: Uint8Array;
    extra: string;
  }): { status: number; headers: [string, string][]; body: Uint8Array };
}

declare module "hookwell:extension/notify@1.2.0" {
  export function send(notification: { channel: string; title: string; body: string; extra: string }): void;
}

declare module "hookwell:extension/runner@1.2.0" {
  export function run(request: {
    runner: string | null;
    prompt: string | null;
    model: string | null;
    schema: string | null;
    otherFamily: boolean;
    extra: string;
  }): { extra: string };
}

declare module "wasi:random/random@0.2.0" {
  export function getRandomBytes(length: bigint): Uint8Array;
  export function getRandomU64(): bigint;
}
