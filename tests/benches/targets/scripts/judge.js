/** @type {[RegExp, string][]} */
const PATTERNS = [
  [/\bcurl\b.*\|\s*(ba)?sh\b/, "Download the script, and read it first."],
  [/\bchmod\s+(-R\s+)?777\b/, "Give only the rights that are needed."],
  [/\bdrop\s+(table|database)\b/i, "Write a migration."],
];
const FORBIDDEN = new Map([
  ["npm", ["publish", "unpublish"]],
  ["cargo", ["publish", "yank"]],
  ["terraform", ["apply", "destroy"]],
  ["kubectl", ["delete", "drain"]],
]);
const PROTECTED = [/\.pem$/, /\/migrations\//, /\.lock$/];
const SEPARATORS = new Set(["&&", "||", ";", "|", "&"]);

/** @param {string} line */
function commands(line) {
  /** @type {string[][]} */
  const found = [[]];
  for (const [word] of line.matchAll(/"[^"]*"|'[^']*'|[&|;]+|[^\s&|;]+/g)) {
    if (SEPARATORS.has(word)) found.push([]);
    else found.at(-1)?.push(word.replace(/^["']|["']$/g, ""));
  }
  return found.filter((words) => words.length);
}

/** @param {string} line */
export function judge(line) {
  for (const [pattern, advice] of PATTERNS) {
    if (pattern.test(line)) return advice;
  }
  for (const [program = "", ...words] of commands(line)) {
    if (FORBIDDEN.get(program)?.some((word) => words.includes(word))) {
      return `\`${program}\` does that only in CI.`;
    }
    const path = words.find((word) => PROTECTED.some((pattern) => pattern.test(word)));
    if (["rm", "mv"].includes(program) && path) {
      return `${path} must stay.`;
    }
  }
}
