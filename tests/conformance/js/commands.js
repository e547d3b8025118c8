// Does what ../rust/src/commands.rs does.

import {
  agentFact,
  exec,
  facts,
  HookwellError,
  http,
  isCredential,
  localTime,
  log,
  notify,
  place,
  recentMessages,
  resolvePath,
  runner,
  secrets,
  settings,
  show,
  state,
  workspace,
  workspaceFolders,
} from "hookwell";

import { fields, reply } from "./fields.js";

/** @param {string} name */
const scope = (name) => state[/** @type {"turn" | "thread" | "session" | "project" | "user"} */ (name)];

/** @param {runner.Response} it */
const ran = (it) => `${fields(it.runner, it.status, it.model, it.family, it.verdict, it.reason)}\n${it.output}`;

/** @type {Record<string, (...words: string[]) => unknown>} */
const actions = {
  place() {
    const at = place();
    const who = fields(at.extension, at.agent, at.model, at.mode);
    const ids = fields(at.sessionId, at.threadId, at.turnId, at.subagentId);
    return [who, ids, fields(at.workspace, at.home, at.temp.length > 0, at.protected.join(","))].join("\n");
  },
  resolve: resolvePath,
  folders: () => workspaceFolders().join(","),
  credential: (one, other) => fields(isCredential(one), isCredential(other)),
  fact: (agent, key) => fields(agentFact(agent, key), agentFact(null, key)),
  listed: (name, path, glob) => fields(settings.listsPath(name, path), settings.listsAny(name, glob)),
  committed: (path) => fields(facts.isCommitted(path)),
  status(path) {
    const it = facts.status(path);
    const disk = fields(it.path, it.repository, it.exists, it.isFolder);
    const git = fields(it.tracked, it.ignored, it.changed, it.staged, it.unstaged, it.conflict);
    return [disk, git, fields(it.cleanBeforeTurn)].join("\n");
  },
  names: (folder) => facts.namesIn(folder).join(","),
  "secret-keys": (path) => secrets.inFile(path).join(","),
  "secret-variables": () => secrets.inEnvironment().join(","),
  unsaved: (path) => Array.from(facts.unsavedBelow(path), (it) => it.path).join(","),
  branch: (name, folder) =>
    fields(facts.isBranch(name), facts.currentBranch(), facts.isBranch(name, folder), facts.currentBranch(folder)),
  messages: (count) => Array.from(recentMessages(Number(count)), (it) => `${it.kind} ${it.text}`).join(","),
  time() {
    const it = localTime();
    return fields(it.year, it.month, it.day, it.hour, it.minute, it.second, it.weekday, it.utcOffset);
  },
  rules: () => Array.from(settings.get("rules"), ({ name, most }) => fields(name, most)).join(","),
  late() {
    try {
      exec.run("check", { mode: "m", files: [] });
    } catch (error) {
      if (error instanceof HookwellError) return fields(error.code, error.output);
    }
  },
  show,
  log: (text) => [log.debug, log.info, log.warn, log.error].forEach((write) => write(text)),
  print: (text) => console.log(text),
  random() {
    const [old, fresh] = [state.user.get("random"), String(Math.random())];
    state.user.set("random", fresh);
    return old === fresh ? "repeated" : "new";
  },
  clock: () => String(Date.now() > 1_700_000_000_000),

  setting: (name) => settings.get(name) ?? "-",
  settings() {
    const { word, count, flag, list } = settings.all();
    return fields(word, count, flag, list.join(","));
  },

  get: (within, key) => scope(within).get(key) ?? "-",
  set: (within, key, text) => scope(within).set(key, text),
  delete: (within, key) => scope(within).delete(key),
  keys: (within, prefix) => scope(within).keys(prefix).join(","),
  count: (within, key) => String(scope(within).update(key, (count = 0) => Number(count) + 1)),

  read: workspace.readText,
  write: workspace.write,
  list: (glob) =>
    workspace
      .list(glob)
      .map((it) => fields(it.path, it.kind, it.size))
      .join("\n"),
  bytes(path) {
    const bytes = Uint8Array.from({ length: 256 }, (_, at) => at);
    workspace.write(path, bytes);
    return String(workspace.read(path).join() === bytes.join());
  },

  exec(name, cwd, stdin, mode, ...files) {
    const output = exec.run(name, { mode, files }, { cwd, stdin });
    return `${fields(output.exitCode, output.truncated, output.errorText())}\n${output.text()}`;
  },
  http(method, url, body) {
    const response = http.send(method, url, { headers: { "x-asked": "yes" }, body });
    return `${fields(response.status, response.header("X-Answered"))}\n${response.text()}`;
  },
  review: () => ran(runner.run()),
  ask: (name, model, prompt) =>
    ran(runner.run({ prompt, runner: name, model, schema: { type: "object" }, otherFamily: true })),
  notify: (channel, title, body) => notify.send(title, body, { channel }),
};

/** @type {import("hookwell").Contributors["commands"]} */
export const commands = {
  do: {
    usage: "WHAT [ARGUMENT…]",
    description: "Calls an import",
    run: ([what = "", ...words]) =>
      reply(() => {
        const action = actions[what];
        if (!action) throw new HookwellError("no such command", { code: "invalid" });
        return action(...words);
      }),
  },
};
