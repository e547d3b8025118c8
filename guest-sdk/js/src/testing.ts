/**
 * A stand-in host, for unit tests that run on Node.
 *
 * ```js
 * import { StandIn } from "hookwell/testing";
 *
 * test("publishing is denied", () => {
 *   const host = new StandIn({ settings: { programs: ["npm"] } });
 *   assert.equal(guard(host.shell("cd web && npm publish")).kind, "deny");
 *   assert.deepEqual(host.state.thread, { tries: 1 });
 * });
 * ```
 *
 * It checks no grant and no limit; a scenario does. The `hookwell` command on the PATH reads shell lines and settings.
 *
 * @module
 */

import { spawnSync } from "node:child_process";
import { posix, resolve } from "node:path";

import type { DateTime } from "./call.js";
import { LiftedCall } from "./guest/lifted-call.js";
import { HookwellError, host } from "./host.js";
import { bindings, type Imports } from "./testing-bindings.js";
import type { Item, ToolCall } from "./types.js";
import { decode, encode } from "./utf8.js";

type Scope = "turn" | "thread" | "session" | "project" | "user";
type Given =
  "settings" | "extension" | "workspace" | "files" | "messages" | "now" | "branch" | "commands" | "responses";

/** Answers the SDK's imports until another one is made. Give it what they are to find, and read what they did. */
export class StandIn {
  /** Values over the manifest's defaults. */
  settings: Record<string, unknown> = {};
  /** Whose manifest that is: a script, or a folder in a project. */
  extension = ".";
  workspace = "/workspace";
  /** The workspace's, by their paths from its root. */
  files: Record<string, string> = {};
  state: Record<Scope, Record<string, unknown>> = { turn: {}, thread: {}, session: {}, project: {}, user: {} };
  messages: Item[] = [];
  /** It is told in this machine's time zone. */
  now = new Date();
  branch: string | null = "main";
  /** What comes of each of the manifest's commands. */
  commands: Record<string, { exitCode?: number; stdout?: string; stderr?: string } | HookwellError> = {};
  /** The same for each URL. */
  responses: Record<string, { status?: number; headers?: Record<string, string>; body?: string } | HookwellError> = {};

  readonly ran: { command: string; holes: Record<string, string[]> }[] = [];
  readonly sent: { method: string; url: string; body: string }[] = [];
  readonly notifications: { title: string; body: string }[] = [];
  readonly shown: string[] = [];
  readonly notes: string[] = [];
  readonly log: string[] = [];

  constructor({ state, ...given }: Partial<Pick<StandIn, Given> & { state: Partial<StandIn["state"]> }> = {}) {
    Object.assign(Object.assign(this, given).state, state);
    this.settings = ask({ settings: [resolve(this.extension), this.settings] }) as Record<string, unknown>;
    bindings.imports = this.imports();
    host.isReachable = true;
  }

  /** A call that runs this line in the workspace. */
  shell(command: string): ToolCall {
    const input = JSON.stringify({ command });
    return new LiftedCall({
      id: "call-1",
      name: "shell",
      kind: "shell",
      command,
      files: [],
      cwd: this.workspace,
      input,
    });
  }

  private imports(): Imports {
    const { workspace, state } = this;
    const absolute = (path: string) => posix.resolve(workspace, path);
    const relative = (path: string) => posix.relative(workspace, absolute(path));
    const ids = { sessionId: "session-1", threadId: "thread-1", turnId: "turn-1" };
    const place = { extension: "test", agent: "test", ...ids, workspace, home: "/home/user", temp: ["/tmp"] };
    function set(scope: Scope, key: string, value: Uint8Array) {
      state[scope][key] = JSON.parse(decode(value));
      return true;
    }
    return {
      call: {
        current: () => ({ ...place, protected: [] }),
        resolvePath: absolute,
        workspaceFolders: () => [workspace],
        show: (message: string) => this.shown.push(message),
        note: (text: string) => this.notes.push(text),
        cite: () => undefined,
        recentMessages: (count: number) => this.messages.slice(Math.max(this.messages.length - count, 0)),
        localTime: () => dateTime(this.now),
      },
      settings: {
        all: () => JSON.stringify(this.settings),
        get: (name: string) => (name in this.settings ? JSON.stringify(this.settings[name]) : null),
      },
      state: {
        get: (scope: Scope, key: string) =>
          Object.hasOwn(state[scope], key) ? encode(JSON.stringify(state[scope][key])) : null,
        set,
        delete: (scope: Scope, key: string) => Reflect.deleteProperty(state[scope], key),
        listKeys: (scope: Scope, prefix: string) =>
          Object.keys(state[scope])
            .filter((key) => key.startsWith(prefix))
            .sort(),
        compareAndSwap: (scope: Scope, key: string, _: unknown, value: Uint8Array) => set(scope, key, value),
      },
      log: { write: (level: string, message: string) => this.log.push(`${level}: ${message}`) },
      shell: {
        runs: (...line: unknown[]) => ask({ runs: [...line, workspace] }),
        files: (...line: unknown[]) =>
          (ask({ files: [...line, workspace] }) as { path: string; access: string }[]).map(({ path, access }) => ({
            path,
            namedPath: path,
            access,
          })),
        replace: (command: string, cwd: unknown, changes: { run: number; words: string[] }[]) =>
          ask({ replace: [[command, cwd, workspace], changes.map(({ run, words }) => [run, words])] }),
      },
      workspace: {
        read: (path: string) => encode(found(this.files, relative(path), "files")),
        write: (path: string, content: Uint8Array) => (this.files[relative(path)] = decode(content)),
      },
      facts: { currentBranch: () => this.branch, isBranch: (name: string) => name === this.branch },
      exec: {
        run: ({ command, arguments: holes }: { command: string; arguments: { name: string; values: string[] }[] }) => {
          this.ran.push({ command, holes: Object.fromEntries(holes.map(({ name, values }) => [name, values])) });
          const { exitCode = 0, stdout = "", stderr = "" } = found(this.commands, command, "commands");
          return { exitCode, output: encode(stdout), errorOutput: encode(stderr), truncated: false };
        },
      },
      http: {
        send: ({ method, url, body: sent }: { method: string; url: string; body: Uint8Array }) => {
          this.sent.push({ method, url, body: decode(sent) });
          const { status = 200, headers = {}, body = "" } = found(this.responses, url, "responses");
          return { status, headers: Object.entries(headers), body: encode(body) };
        },
      },
      notify: { send: ({ title, body }: { title: string; body: string }) => this.notifications.push({ title, body }) },
    };
  }
}

function dateTime(now: Date): DateTime {
  const date = { year: now.getFullYear(), month: now.getMonth() + 1, day: now.getDate(), weekday: now.getDay() || 7 };
  const time = { hour: now.getHours(), minute: now.getMinutes(), second: now.getSeconds() };
  return { ...date, ...time, utcOffset: 0 - now.getTimezoneOffset() * 60 };
}

function found<T>(given: Record<string, T | HookwellError>, key: string, where: string): T {
  const it = Object.hasOwn(given, key) ? given[key] : undefined;
  if (it === undefined) throw new HookwellError(`the stand-in's \`${where}\` has no "${key}"`, { code: "not-found" });
  if (it instanceof HookwellError) throw it;
  return it;
}

function ask(question: object): unknown {
  const done = spawnSync("hookwell", ["stand-in"], { input: JSON.stringify(question), maxBuffer: Infinity });
  if (done.status !== 0) throw done.error ?? new Error(done.stderr.toString().trim());
  const { ok, error } = JSON.parse(done.stdout.toString()) as { ok: unknown; error?: HookwellError };
  if (error) throw new HookwellError(error.message, error);
  return ok;
}
