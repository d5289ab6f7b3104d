// Real Claude Code through orcr, against the least that could drive it. All talk to a mock model.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, watch, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { awaitAnswer } from "../../dist/orcr/client/wait.js";
import { root, run } from "../../scripts/run.mjs";
import { startModel } from "../../test/live/support/model-server.mjs";
import { scratchHome } from "../../test/live/support/scratch-home.mjs";
import { measure, median, reportRatio } from "../measure.mjs";
import { ORCR, TMUX, withHome } from "../orcr-home.mjs";

run(process.execPath, [join(root, "scripts/setup.mjs"), "--live"]);

const ASKS = 11;
/** Lets the last run's processes finish ending, so that they slow no other. */
const SETTLE_MS = 300;

const lines = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);

/** Resolves once `file` has `count` whole lines that hold `text`, with the last of them. */
function nthLine(file, text, count) {
  return new Promise((resolve) => {
    const check = () => {
      const found = lines(file).filter((line) => line.includes(text))[count - 1];
      if (found === undefined) return;
      watcher.close();
      resolve(JSON.parse(found));
    };
    const watcher = watch(existsSync(file) ? file : dirname(file), check);
    check();
  });
}

const outputOf = (program, args, options, input) =>
  new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout) => (error ? reject(error) : resolve(stdout.trim()))).stdin.end(
      input,
    );
  });

let asked = 0;
const checked = (ask) => async () => {
  const prompt = `question ${++asked}`;
  const answer = await ask(prompt);
  if (answer !== `mock: ${prompt}`) throw new Error(`"${prompt}" was answered "${answer}".`);
};

/** Claude Code in tmux, with a stop hook that appends to a file, and a wait for the turn's closing record. */
async function startMinimal({ base, env }, ...args) {
  const name = join(base, `minimal-${asked}`);
  const tmux = (args, input) =>
    outputOf(TMUX, ["-f", "/dev/null", "-S", `${name}.sock`, ...args], { env, cwd: base }, input);
  writeFileSync(name, "");
  const append = [{ hooks: [{ type: "command", command: `{ cat; echo; } >> ${name}` }] }];
  const settings = JSON.stringify({ hooks: { Stop: append } });
  const claude = ["claude", "--permission-mode", "acceptEdits", "--settings", settings, ...args];
  await tmux(["new-session", "-d", "-x", "160", "-y", "50", ...claude]);

  let turns = 0;
  async function answer() {
    const stop = await nthLine(name, '"Stop"', ++turns);
    await nthLine(stop.transcript_path, '"turn_duration"', turns);
    return stop.last_assistant_message;
  }
  return {
    answer,
    async turn(prompt) {
      await tmux("load-buffer -b b - ; paste-buffer -p -r -d -b b ; send-keys Enter".split(" "), prompt);
      return answer();
    },
    close: () => tmux(["kill-server"]),
  };
}

async function timeAsks(home) {
  const options = { env: home.env, cwd: home.base };
  let minimal;
  const contenders = {
    print: (prompt) => outputOf("claude", ["-p", prompt], options),
    orcr: (prompt) =>
      outputOf(
        process.execPath,
        [ORCR, "agent", "ask", "--name", `ask_${asked}`, "-a", "claude", "-p", prompt],
        options,
      ),
    async floor(prompt) {
      minimal = await startMinimal(home, "--", prompt);
      return minimal.answer();
    },
  };
  const times = { print: [], orcr: [], floor: [] };
  for (let round = 0; round <= ASKS; round++) {
    for (const [name, ask] of Object.entries(contenders)) {
      const start = performance.now();
      await checked(ask)();
      // The first round warms up.
      if (round > 0) times[name].push(performance.now() - start);
      if (name === "floor") await minimal.close();
      await sleep(SETTLE_MS);
    }
  }
  const [print, orcr, floor] = Object.values(times).map(median);
  reportRatio("`orcr agent ask` on Claude Code, against `claude -p`", orcr, print, { atMost: 2 });
  reportRatio("Its floor: interactive Claude Code alone, against `claude -p`", floor, print);
}

async function timeTurns(home) {
  const { base, client } = home;
  const minimal = await startMinimal(home, "--", "hello");
  try {
    await minimal.answer();
    const { agent } = await client.call("agent.run", { name: "bench", agent: "claude", cwd: base, gc: "never" });
    async function orcrTurn(prompt) {
      await client.call("agent.send", { target: agent.uuid, prompt });
      return (await awaitAnswer(client, agent.uuid)).response.text;
    }
    const ms = await measure({ orcr: checked(orcrTurn), minimal: checked(minimal.turn) }, { rounds: 41 });
    reportRatio("A Claude Code turn, against a minimal tmux-and-hook driver", ms.orcr, ms.minimal, { atMost: 1.1 });
  } finally {
    await minimal.close();
  }
}

const model = await startModel();
const envFor = (base) => scratchHome(base, model, { trusted: [base] });
await withHome({ envFor }, async (home) => {
  await timeAsks(home);
  await timeTurns(home);
});
await model.close();
