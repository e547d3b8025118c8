// The host, and its sessions.

import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

import type { Call } from "./call.js";
import { Link, newId } from "./link.js";
import type { Extension, HostOptions } from "./options.js";
import { Thread, type ThreadOptions } from "./thread.js";
import { messageOf, OptionsError, type Json, type Tool } from "./types.js";

/** So many of a framework's conversations stay open. An older one is resumed when it is next used. */
export const MAX_KEPT = 1000;

/** Threads that share extensions' session state. A host has one of its own. */
export class Session implements AsyncDisposable {
  /** @internal */
  readonly link: Link<Call>;
  readonly #id = newId();

  /** @internal */
  constructor(
    link: Link<Call>,
    readonly workspace: string,
  ) {
    this.link = link;
  }

  /** A conversation. Extensions' state is stored under its `id`. */
  thread(id = newId(), options: ThreadOptions = {}): Thread {
    const workspace = resolve(options.workspace ?? this.workspace);
    if (!statSync(workspace, { throwIfNoEntry: false })?.isDirectory()) {
      throw new TypeError(`the workspace ${workspace} is no folder`);
    }
    return new Thread(this.link, id, workspace, this.#id, options);
  }

  /** Ends its threads, and clears its state. */
  async close(): Promise<void> {
    await this.link.event("session/end", { session: this.#id });
    for (const [holder, { session }] of this.link.threads) if (session === this.#id) this.link.threads.delete(holder);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** A child that is started again must find it, wherever this process has gone since. */
function named(extension: Extension | string): Extension {
  const it = typeof extension === "string" ? { source: extension } : extension;
  return !it.source.includes("://") && /[./]/.test(it.source) ? { ...it, source: resolve(it.source) } : it;
}

function ownCommand(): string {
  try {
    return join(createRequire(import.meta.url).resolve("hookwell/package.json"), "../bin/hookwell");
  } catch {
    // This file was bundled into another program.
    return resolve("node_modules/hookwell/bin/hookwell");
  }
}

/**
 * Hookwell for one agent, in a child process.
 *
 * With no options it has the default guards and undo, and leaves the user's own config alone.
 */
export class Host extends Session {
  readonly #kept = new Map<string, Thread>();

  constructor(options: HostOptions = {}) {
    const { agent = "node", tools, workspace = ".", extensions = [], rules = [], config = {}, ...more } = options;
    const { defaultGuards, userConfig, state, ask, onNotice = console.error, home, ...rest } = more;
    const { command = ownCommand(), timeoutMs = 10_000, ...unknown } = rest;
    for (const key in unknown) throw new OptionsError(`a host has no option \`${key}\``);
    const argv = [
      command.includes("/") ? resolve(command) : command,
      ...(home ? ["--home", resolve(home)] : []),
      "serve",
    ];
    const own = {
      ...{ agent, tools, extensions: extensions.map(named), state: state && resolve(state) },
      config: rules.length ? { ...config, rules: [...(config.rules ?? []), ...rules] } : config,
      default_guards: defaultGuards,
      user_config: userConfig,
    };
    super(new Link({ argv, options: own, timeoutMs, onNotice, ask }), resolve(workspace));
    // It starts up while the agent does. A failure is told at the first request.
    this.link.notify("ping", {});
  }

  /** Makes a host, and waits until it is ready. Throws `OptionsError` if the options are refused. */
  static async open(options?: HostOptions): Promise<Host> {
    const host = new Host(options);
    try {
      await host.link.request("tools/list", { workspace: host.workspace });
    } catch (error) {
      if (error instanceof OptionsError) throw await host.close().then(() => error);
      host.link.tell(`Hookwell: ${messageOf(error)}`);
    }
    return host;
  }

  /** The id of the child process, if one runs. */
  get pid(): number | undefined {
    return this.link.child?.cause ? undefined : this.link.child?.process.pid;
  }

  /** A session beside the host's own. */
  session(): Session {
    return new Session(this.link, this.workspace);
  }

  /** The tools that extensions offer to the model. */
  tools(workspace = this.workspace): Promise<Tool[]> {
    return listTools(this.link, resolve(workspace));
  }

  /** @internal The thread of a framework's conversation, which does not tell of its end. */
  keep(id: string, workspace?: string): Thread {
    const thread = this.#kept.get(id) ?? this.thread(id, { workspace });
    void renew(this.#kept, id, thread)?.end();
    return thread;
  }

  /** Ends every scope, and the child. */
  override close(): Promise<void> {
    return this.link.close();
  }
}

/** Makes an entry the newest. Returns the oldest, if that has to go. */
export function renew<T>(kept: Map<string, T>, key: string, value: T): T | undefined {
  kept.delete(key);
  const [oldest] = kept.set(key, value);
  return oldest && kept.size > MAX_KEPT && kept.delete(oldest[0]) ? oldest[1] : undefined;
}

export async function listTools(link: Link<Call>, workspace: string): Promise<Tool[]> {
  type Listed = Pick<Tool, "name" | "description"> & { input_schema: Json; read_only: boolean };
  const { tools = [] } = (await link.event("tools/list", { workspace })) as { tools?: Listed[] };
  return tools.map(({ input_schema, read_only, ...it }) => ({ ...it, inputSchema: input_schema, readOnly: read_only }));
}
