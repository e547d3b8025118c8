// An example in TypeScript: a guard, context, workspace files, and a package from npm.

import { deny, workspace, type Decision, type Moment, type ToolCall } from "hookwell";
import { parse } from "shell-quote";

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

/** The package managers with which a command line changes the project's packages. */
function installers(line: string): string[] {
  const commands: string[][] = [[]];
  // The parser takes a line break for a space.
  for (const word of parse(line.replaceAll("\\\n", "").replaceAll("\n", ";"), (name) => `$${name}`)) {
    if (typeof word === "string") commands.at(-1)?.push(word);
    else commands.push([]);
  }
  return commands.flatMap((words) => {
    const [program = "", action] = words.filter((word) => !/^(-|\w+=|sudo$)/.test(word));
    const isGlobal = words.includes("-g") || words.includes("--global");
    const changes = action ? CHANGES.has(action) : program === "yarn" && !words.some((word) => word.startsWith("-"));
    return MANAGERS.has(program) && changes && !isGlobal ? [program] : [];
  });
}

export function guard(call: ToolCall): Decision {
  // Most commands install nothing, and need no look at the workspace.
  const used = /npm|yarn|bun/.test(call.command) ? installers(call.command) : [];
  const manager = used.length ? chosen() : undefined;
  const other = used.find((program) => program !== manager);
  return manager && other ? deny(`This project uses ${manager}, and ${other} would bypass its lock file.`) : undefined;
}

export function context(moment: Moment): string | undefined {
  const manager = moment.name === "thread-start" ? chosen() : undefined;
  return manager && `This project's package manager is ${manager}.`;
}
