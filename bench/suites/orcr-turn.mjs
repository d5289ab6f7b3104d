// A turn with real Claude Code through orcr, against the least that could drive one. Both talk to a mock model.
import { execFile } from "node:child_process";
import { readFileSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { awaitAnswer } from "../../dist/orcr/client/wait.js";
import { root, run } from "../../scripts/run.mjs";
import { startModel } from "../../test/live/support/model-server.mjs";
import { scratchHome } from "../../test/live/support/scratch-home.mjs";
import { measure, reportRatio } from "../measure.mjs";
import { TMUX, withHome } from "../orcr-home.mjs";

run(process.execPath, [join(root, "scripts/setup.mjs"), "--live"]);

const lines = (file) => readFileSync(file, "utf8").split("\n").slice(0, -1);

/** Resolves once `file` has `count` whole lines that hold `text`, with the last of them. */
function nthLine(file, text, count) {
  return new Promise((resolve) => {
    const check = () => {
      const found = lines(file).filter((line) => line.includes(text))[count - 1];
      if (found === undefined) return;
      watcher.close();
      resolve(JSON.parse(found));
    };
    const watcher = watch(file, check);
    check();
  });
}

/** One tmux call to paste, a stop hook that appends to a file, and a wait for the turn's closing record. */
async function minimalDriver(base, env) {
  const tmux = (args, input) =>
    new Promise((resolve, reject) => {
      const all = ["-f", "/dev/null", "-S", join(base, "minimal.sock"), ...args];
      execFile(TMUX, all, { env, cwd: base }, (error) => (error ? reject(error) : resolve())).stdin.end(input);
    });
  const signals = join(base, "signals");
  writeFileSync(signals, "");
  const append = [{ hooks: [{ type: "command", command: `{ cat; echo; } >> ${signals}` }] }];
  const settings = JSON.stringify({ hooks: { SessionStart: append, Stop: append } });
  await tmux([
    "new-session",
    "-d",
    "-x",
    "160",
    "-y",
    "50",
    "claude",
    "--permission-mode",
    "acceptEdits",
    "--settings",
    settings,
  ]);
  await nthLine(signals, '"SessionStart"', 1);
  await sleep(1000);

  let turns = 0;
  return {
    async turn(prompt) {
      await tmux("load-buffer -b b - ; paste-buffer -p -r -d -b b ; send-keys Enter".split(" "), prompt);
      const stop = await nthLine(signals, '"Stop"', ++turns);
      // The first turn's hook can come before the transcript exists.
      if (turns === 1) await sleep(1000);
      await nthLine(stop.transcript_path, '"turn_duration"', turns);
      return stop.last_assistant_message;
    },
    close: () => tmux(["kill-server"]),
  };
}

const model = await startModel();
const envFor = (base) => scratchHome(base, model, { trusted: [base] });
await withHome({ envFor }, async ({ base, env, client }) => {
  const minimal = await minimalDriver(base, env);
  try {
    const { agent } = await client.call("agent.run", { name: "bench", agent: "claude", cwd: base, gc: "never" });
    async function orcrTurn(prompt) {
      await client.call("agent.send", { target: agent.uuid, prompt });
      return (await awaitAnswer(client, agent.uuid)).response.text;
    }
    let asked = 0;
    const checked = (turn) => async () => {
      const prompt = `question ${++asked}`;
      const answer = await turn(prompt);
      if (answer !== `mock: ${prompt}`) throw new Error(`"${prompt}" was answered "${answer}".`);
    };
    const ms = await measure({ orcr: checked(orcrTurn), minimal: checked(minimal.turn) }, { rounds: 41 });
    reportRatio("A Claude Code turn, against a minimal tmux-and-hook driver", ms.orcr, ms.minimal, { atMost: 1.3 });
  } finally {
    await minimal.close();
  }
});
await model.close();
