// What governance adds to a tool call. Each call runs the real hook of a launched agent, as its program would.
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { watch } from "../../dist/orcr/client/subscribe.js";
import { wait } from "../../dist/orcr/client/wait.js";
import { judge } from "../../dist/orcr/permissions/judge.js";
import { rulesFor } from "../../dist/orcr/permissions/rules.js";
import { measure, median, report, reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const ROUNDS = 41;

/** Programs hand a hook's command line to a shell, and the call to its standard input. */
async function runHook(line, command) {
  const hook = spawn("/bin/sh", ["-c", line]);
  hook.stdin.end(JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "run", tool_input: { command } }));
  return text(hook.stdout);
}

const shell = (command) => ({ tool: "shell", command });
const permissions = {
  allow: [shell("npm test")],
  deny: [shell("git push"), shell("rm -rf"), { tool: "read", path: ".env" }],
};

/** Decides a list of `count` commands under 100 rules, which are made ready each time, as the server makes them. */
function deciding(count) {
  const times = (length, make) => Array.from({ length }, (_, index) => make(index));
  const allow = [...times(49, (n) => shell(`git allowed${n}`)), shell("git add")];
  const deny = times(25, (n) => [shell(`git denied${n}`), { tool: "read", path: `secret${n}/**` }]).flat();
  const command = times(count, (n) => `git add src/file${String(n).padStart(4, "0")}.ts`).join(" && ");
  const cwd = process.cwd();
  return () => {
    const rules = rulesFor({ permissions: { allow, deny }, projects: {} }, { paths: ["bench"], cwd });
    const verdict = judge({ kind: "shell", tool: "run", command }, { mode: "ask", cwd, folders: [cwd] }, rules);
    if (verdict.say !== "run") throw new Error(`The rules did not allow the command: ${verdict.why}`);
  };
}

const decided = await measure({ long: deciding(2200), short: deciding(220) }, { rounds: 11 });
report("Deciding a 59 KB command under 100 rules", decided.long, { atMost: 100, unit: "ms" });
reportRatio("The same, against one a tenth as long", decided.long, decided.short, { atMost: 15 });

await withHome({ config: { permissions } }, async ({ base, root, client }) => {
  const { agent } = await client.call("agent.run", { name: "bench", agent: "mock", cwd: base, gc: "never" });
  await wait(client, [agent.uuid]);

  async function allowed() {
    const reply = await runHook(`/bin/sh ${root}/run/${agent.uuid}/hook.sh gate`, "npm test");
    if (!reply.includes("allow")) throw new Error(`The rule did not allow the call: ${reply}`);
  }
  const ms = await measure(
    { allowed, empty: () => runHook("/bin/sh -c 'cat >/dev/null'", "npm test") },
    { rounds: ROUNDS },
  );
  reportRatio("What a call that a rule allows adds, against an empty hook", ms.allowed - ms.empty, ms.empty, {
    atMost: 2,
  });

  const events = (await watch(client, {}))[Symbol.asyncIterator]();
  async function next(type) {
    for (;;) {
      const { value } = await events.next();
      if (value.type === type) return value;
    }
  }
  const toInbox = [];
  const toAgent = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Each figure holds a little more than its name says: the start of the turn, and the rest of it.
    await client.call("agent.send", { target: agent.uuid, prompt: "@fetch page" });
    await next("turn.started");
    const sent = performance.now();
    const { id } = await next("approval.requested");
    const decided = performance.now();
    await client.call("approval.approve", { id });
    await next("turn.ended");
    toInbox.push(decided - sent);
    toAgent.push(performance.now() - decided);
  }
  await events.return();
  report("From a turn's start to its request in the inbox", median(toInbox), { atMost: 100, unit: "ms" });
  report("From a decision to the end of the agent's turn", median(toAgent), { atMost: 100, unit: "ms" });
});
