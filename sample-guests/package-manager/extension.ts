// An example in TypeScript: a guard, context, workspace files, and the programs of a command.

import { deny, workspace, type Decision, type Moment, type Run, type ToolCall } from "hookwell";

const LOCK_FILES = new Map([
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
  ["package-lock.json", "npm"],
  ["pnpm-lock.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
]);
const MANAGERS = new Set(LOCK_FILES.values());
const CHANGES = new Set(["add", "ci", "i", "install", "remove", "rm", "uninstall", "up", "update", "upgrade"]);

/** The project's package manager, if its lock files leave no doubt. */
function chosen(): string | undefined {
  const found = new Set(workspace.list("*lock*").flatMap(({ path }) => LOCK_FILES.get(path) ?? []));
  return found.size === 1 ? [...found][0] : undefined;
}

/** Whether a run changes the project's packages. */
function installs({ program, args }: Run): boolean {
  const action = args.find((word) => !word.startsWith("-"));
  const changes = action ? CHANGES.has(action) : program === "yarn" && args.length === 0;
  return MANAGERS.has(program) && changes && !args.includes("-g") && !args.includes("--global");
}

export function guard(call: ToolCall): Decision {
  // Most commands install nothing, and need no look at the workspace.
  const used = call.runs.filter(installs).map((run) => run.program);
  const manager = used.length ? chosen() : undefined;
  const other = used.find((program) => program !== manager);
  return manager && other ? deny(`This project uses ${manager}, and ${other} would bypass its lock file.`) : undefined;
}

export function context(moment: Moment): string | undefined {
  const manager = moment.name === "thread-start" ? chosen() : undefined;
  return manager && `This project's package manager is ${manager}.`;
}
