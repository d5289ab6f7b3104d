// Drives one provider through its interface, in a real tmux, and keeps its signals.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { loadBounds } from "../../../dist/orcr/permissions/bounds.js";
import { judge } from "../../../dist/orcr/permissions/judge.js";
import { createSandbox, removeSandbox } from "../../../dist/orcr/permissions/sandbox/index.js";
import { getProvider } from "../../../dist/orcr/providers/index.js";
import { marksOf } from "../../../dist/orcr/terminals/program.js";
import { createTmux } from "../../../dist/orcr/terminals/tmux/index.js";
import { ensureProgram, ensureSandbox } from "../../../scripts/programs.mjs";
import { eventually } from "../terminals/suite.js";

const TMUX = ensureProgram("tmux", { conda: "tmux", apt: "tmux" });
const tmuxEnv = { PATH: dirname(TMUX) };
// This process stands in for the server, which looks for the sandbox's programs on its own PATH.
process.env.PATH = [...ensureSandbox(), process.env.PATH].join(":");

export const REFUSAL = { say: "refuse", by: "a rule", why: "A rule says no." };

/** Makes a sandbox as the server would, and gives the launch's further values. */
function confine(home, { id, dir }, { permissions: mode, cwd, dataDir, env }) {
  const rules = { hide: [], write: [], network: [], denied: [] };
  const inHome = { ...env, ORCR_HOME: home };
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const sandbox = createSandbox({ id, mode, folders: [cwd, dataDir], env: inHome, rules, marks: marksOf(dir) });
  onTestFinished(() => removeSandbox(sandbox));
  return { env: inHome, sandbox: { write: [], hide: [] } };
}

/** `prepare({ root, cwd })` gives `{ env }`, the mock `model` for a real program, and `acp` settings for one on ACP. */
export async function setUp(name, prepare) {
  // Not under /tmp, where Codex's sandbox lets every command write.
  const root = realpathSync(mkdtempSync("/var/tmp/orcr-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [cwd, dataDir, outside] = ["work", "data", "outside"].map((folder) => join(root, folder));
  for (const folder of [cwd, dataDir, outside]) mkdirSync(folder);
  const { env, model, acp } = await prepare({ root, cwd });
  const terminal = createTmux({ home: root, env: tmuxEnv });
  const provider = getProvider(name, acp);
  const home = join(root, "orcr");

  async function launch({ gate: ownGate = undefined, sandboxed = Boolean(acp), ...spec } = {}) {
    const id = randomUUID();
    const place = { terminal, id, dir: join(home, "run", id) };
    // Where a test's gate says nothing, the mode decides.
    const gate = ownGate && ((call) => ownGate(call, loadBounds(place.dir)) ?? judge(call, loadBounds(place.dir)));
    const errors = [];
    let cursor: string;
    let taken = 0;
    const agent = {
      place,
      signals: [],
      session: undefined,
      connect() {
        const onSignals = (signals, next) => {
          agent.signals.push(...signals);
          cursor = next;
        };
        agent.session = provider.connect(place, { cursor, gate, onSignals, onError: (error) => errors.push(error) });
      },
      /** The next signal of a type, after the last one that was taken. */
      async next(type) {
        const find = () => agent.signals.findIndex((signal, index) => index >= taken && signal.type === type);
        await eventually(() => expect(find()).not.toBe(-1), 60_000).catch(async () => {
          const seen = JSON.stringify(agent.signals.slice(taken)).slice(0, 2000);
          throw new Error(`No ${type} signal after ${seen} ${errors}\n${await agent.screen().catch(String)}`);
        });
        taken = find() + 1;
        const signal = agent.signals[taken - 1];
        return type === "turn_closed" ? { ...signal, usage: agent.usage(taken) } : signal;
      },
      /** The tokens signalled from the latest turn's start up to the signal at `end`, by model. */
      usage(end = agent.signals.length) {
        const before = agent.signals.slice(0, end);
        const totals = {};
        const start = before.findLastIndex(({ type, steered }) => type === "prompt" && !steered);
        for (const { usage } of before.slice(start).filter(({ type }) => type === "usage")) {
          const total = totals[usage.model];
          if (!total) totals[usage.model] = { ...usage };
          else for (const count of ["input", "output", "cacheRead", "cacheWrite"]) total[count] += usage[count];
        }
        return Object.values(totals);
      },
      /** Takes all the signals so far. */
      skip() {
        taken = agent.signals.length;
      },
      all: (type) => agent.signals.filter((signal) => signal.type === type),
      send: (text, options = {}) => agent.session.deliver({ id: randomUUID(), text, ...options }),
      async ask(text) {
        await agent.send(text);
        return agent.next("turn_closed");
      },
      screen: async () => (await terminal.screen(id)).replace(/\n\s*\n/g, "\n"),
      shows: (text) => eventually(async () => expect(await agent.screen()).toMatch(text)),
      press: (...keys) => terminal.press(id, keys),
      /** Keys as tmux spells them, among them those that orcr never presses. */
      keys: (...keys) =>
        execFileSync(TMUX, ["-S", "tmux.sock", "send-keys", "-t", id, ...keys], { cwd: root, env: tmuxEnv }),
      type: (text) => terminal.paste(id, [text], ["enter"]),
    };
    const whole = { title: "suite", cwd, dataDir, env, permissions: "ask", ...spec };
    await provider.launch(place, { ...whole, ...(sandboxed && confine(home, place, whole)) });
    agent.connect();
    onTestFinished(async () => {
      await agent.session.stop({ graceMs: 0 });
      expect(errors).toEqual([]);
    });
    return agent;
  }

  async function start(spec = {}) {
    const agent = await launch(spec);
    await agent.next("ready");
    return agent;
  }
  return { root, cwd, dataDir, outside, env, model, provider, terminal, launch, start };
}
