import { formatDuration } from "../../../../duration.js";
import { waitForTasks } from "../../../client/wait-here.js";
import { parseDuration } from "../../../contract/duration.js";
import { EXIT_CODES, invalidRequest } from "../../../contract/errors.js";
import type { Task } from "../../../contract/schemas/task.js";
import { oneLine } from "../../../contract/text.js";
import { command, parseCount } from "../command.js";
import { declined, declines, YES } from "../input.js";
import { note, table } from "../output.js";
import { RUN_OPTIONS, readRunInput } from "../run-options.js";

const line = ({ path, status, reason }: Task) => oneLine(`${path} ${status}${reason ? `: ${reason}` : ""}`);

const row = ({ path, status, status_at, attempts, max_attempts, reason }: Task) => [
  path,
  status,
  formatDuration(Date.now() - Date.parse(status_at)),
  `${attempts}/${max_attempts}`,
  oneLine(reason ?? ""),
];

const { gc, pool, label, retry, ...agentOptions } = RUN_OPTIONS;

export const add = command({
  name: "task add",
  summary: "Store a task, which an agent does in a worktree until its check passes",
  rest: "PROVIDER_ARGS...",
  options: {
    ...agentOptions,
    worktree: { help: "Always so for a task" },
    unattended: { help: "Always so for a task" },
    after: { value: "TASK", multiple: true, help: "Start only once this task has landed; repeat it, or use commas" },
    check: { value: "COMMAND", help: "It must pass on the rebased work (default: the project's)" },
    land: { help: "Land it once it passes; otherwise it waits for: orcr worktree land" },
    attempts: { value: "N", help: "How many prompts its agent may be given in all (default 3)" },
    review: { value: "PROVIDER", help: "Have a fresh read-only agent judge the diff first" },
    "review-prompt": { value: "TEXT", help: "What the reviewer should look for" },
    reuse: { help: "Give the task that already has the path, if one does" },
  },
  examples: [
    'orcr task add --name schema -p "Add the discounts table" --check "npm test" --land',
    'orcr task add --name api --after schema -p "Serve discounts" --review codex',
  ],
  async run({
    client,
    rest,
    options: { after, check, land, attempts, review, "review-prompt": reviewPrompt, ...options },
  }) {
    const { prompt, ...input } = await readRunInput({ options, rest });
    if (prompt === undefined) throw invalidRequest("Say what the task is with -p. See: orcr task add --help");
    const result = await client.call("task.add", {
      ...{ ...input, prompt, check, land, review, reviewPrompt },
      after: after?.flatMap((names) => names.split(",").map((name) => name.trim())),
      attempts: parseCount(attempts, "--attempts"),
    });
    return { result, text: `${result.task.path} ${result.task.status}` };
  },
});

export const ls = command({
  name: "task ls",
  summary: "List tasks",
  args: ["[PATTERN]"],
  options: { status: { value: "STATUS", help: "Only waiting, running, ready, landed or failed ones" } },
  examples: ["orcr task ls", "orcr task ls --status failed --json"],
  async run({ client, options, args: [pattern], json }) {
    const result = await client.call("task.ls", { pattern, status: options.status as Task["status"] | undefined });
    if (result.tasks.length === 0 && !json) note("No tasks.");
    if (result.tasks.length === 0 || json) return { result };
    return { result, text: table([["PATH", "STATUS", "FOR", "ATTEMPTS", "NOTE"], ...result.tasks.map(row)]) };
  },
});

export const show = command({
  name: "task show",
  summary: "Show a task, with its prompt and what last went wrong",
  args: ["TASK"],
  examples: ["orcr task show api"],
  async run({ client, args: [target = ""] }) {
    const result = await client.call("task.show", { target });
    const { prompt, problem, after, attempts, max_attempts, id, changed, check_output, ...rest } = result.task;
    const facts = Object.entries({ ...rest, after: after.join(", "), attempts: `${attempts} of ${max_attempts}` });
    const rows = facts.flatMap(([name, value]) =>
      value === null || value === "" ? [] : [[name, oneLine(String(value))]],
    );
    return { result, text: [table(rows), prompt.replace(/^/gm, "> "), ...(problem ? [problem] : [])].join("\n\n") };
  },
});

export const wait = command({
  name: "task wait",
  summary: "Wait until tasks can move no further",
  args: ["PATTERN..."],
  options: { timeout: { value: "DURATION", help: "Give up after this long, with exit code 3; the tasks carry on" } },
  examples: ['orcr task wait "**" --timeout 8h'],
  async run({ client, options: { timeout }, args, json }) {
    if (timeout !== undefined) parseDuration(timeout, "--timeout");
    const onProgress = process.stderr.isTTY && !json ? (task: Task) => note(line(task)) : undefined;
    const result = await waitForTasks(client, args, { timeout, onProgress });
    const exitCode = result.timed_out ? EXIT_CODES.wait_timeout : result.all_ok ? 0 : EXIT_CODES.agent_ended;
    return { result, text: result.tasks.map(line).join("\n"), exitCode };
  },
});

export const again = command({
  name: "task retry",
  summary: "Start failed tasks afresh",
  args: ["PATTERN..."],
  options: { trust: RUN_OPTIONS.trust },
  examples: ["orcr task retry api"],
  async run({ client, options, args: targets }) {
    const result = await client.call("task.retry", { ...options, targets });
    return { result, text: result.tasks.map(({ path, status }) => `${path} ${status}`).join("\n") };
  },
});

export const revise = command({
  name: "task revise",
  summary: "Send a task that is ready or has failed back to its agent, with a comment",
  args: ["TASK", "COMMENT"],
  examples: ['orcr task revise api "Keep the old route working too"'],
  async run({ client, args: [target = "", comment = ""] }) {
    const result = await client.call("task.revise", { target, comment });
    return { result, text: line(result.task) };
  },
});

export const rm = command({
  name: "task rm",
  summary: "Remove tasks, and discard their work that has not landed",
  args: ["PATTERN..."],
  options: YES,
  examples: ["orcr task rm api -y"],
  async run({ client, options, args: targets, json }) {
    if (await declines({ options, json }, () => `Remove ${targets.join(", ")}?`)) return declined("removed");
    const result = await client.call("task.rm", { targets });
    return { result, text: result.tasks.map(({ path }) => `${path} removed`).join("\n") };
  },
});
