// A warm turn with each real program through orcr, in its sandbox, against a bare protocol client and against acpx.
// The mock model answers at once, so nothing hides what orcr adds.
import { execFile, spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import { client as acpClient, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { awaitAnswer } from "../../dist/orcr/client/wait.js";
import { ensureProgram } from "../../scripts/programs.mjs";
import { root, run } from "../../scripts/run.mjs";
import { startModel } from "../../test/live/support/model-server.mjs";
import { scratchHome } from "../../test/live/support/scratch-home.mjs";
import { measure, report, reportAdded, reportRatio } from "../measure.mjs";
import { ORCR, withHome } from "../orcr-home.mjs";

run(process.execPath, [join(root, "scripts/setup.mjs"), "--live"]);

// acpx needs Node 22, so it is kept apart from the project's own packages. Both commands are run by that Node.
const node = ensureProgram("node", { conda: "nodejs=22", usePath: false });
const acpxFolder = join(root, ".tools", "acpx");
const ACPX = join(acpxFolder, "node_modules/.bin/acpx");
if (!existsSync(ACPX))
  run("npm", ["install", "--prefix", acpxFolder, "--ignore-scripts", "--loglevel=error", "acpx@0.19.1"]);

/** Gemini CLI gets a fixed model, which spares each turn the request that picks one and so makes the baseline quicker. */
const PROGRAMS = [
  { title: "Gemini CLI", agent: "gemini", model: "gemini-2.5-pro" },
  { title: "Copilot CLI", agent: "copilot" },
  { title: "Qwen Code", agent: "qwen" },
];
const commandOf = ({ agent, model }) => [agent, "--acp", ...(model ? ["--model", model] : [])];

async function bareClient([program, ...args], cwd, env) {
  const child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"], detached: true });
  let answer = "";
  const { agent } = acpClient({ name: "bare" })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate === "agent_message_chunk") answer += update.content.text;
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION });
  const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
  return {
    async turn(text) {
      answer = "";
      await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      return answer;
    },
    close: () => process.kill(-child.pid, "SIGKILL"),
  };
}

let asked = 0;
const checked = (turn) => async () => {
  const prompt = `question ${++asked}`;
  const answer = await turn(prompt);
  if (answer.trim() !== `mock: ${prompt}`) throw new Error(`"${prompt}" was answered "${answer}".`);
};

const model = await startModel();
const envFor = (base) => ({
  ...scratchHome(join(base, "user"), model, { trusted: [join(base, "work")] }),
  // acpx gives up on a slow start, which is not what is timed.
  ACPX_GEMINI_ACP_STARTUP_TIMEOUT_MS: "120000",
});
await withHome({ envFor }, async ({ base, env, client }) => {
  const cwd = join(base, "work");
  mkdirSync(cwd);
  const output = async (program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;
  const start = async ({ agent, model }) =>
    (await client.call("agent.run", { name: "timed", agent, model, cwd, gc: "never" })).agent.uuid;

  async function hostMB() {
    const processes = (await output("ps", "-A", "-ww", "-o", "rss=,args=")).split("\n");
    const host = processes.find((line) => line.includes("acp/host/main.js") && line.includes(base));
    return (Number.parseInt(host, 10) * 1024) / 1e6;
  }

  // Each pair starts afresh, since a turn costs more as the conversation grows.
  const sizes = [];
  for (const program of PROGRAMS) {
    const target = await start(program);
    const bare = await bareClient(commandOf(program), cwd, env);
    try {
      async function overSocket(prompt) {
        await client.call("agent.send", { target, prompt });
        return (await awaitAnswer(client, target)).response.text;
      }
      const ms = await measure({ orcr: checked(overSocket), bare: checked(bare.turn) }, { rounds: 41, roundMs: 1 });
      reportAdded(`A ${program.title} turn over the socket, against a bare ACP client`, ms.orcr, ms.bare, {
        atMost: 1.3,
      });
    } finally {
      bare.close();
    }
    sizes.push(await hostMB());
    await client.call("agent.kill", { targets: [target], force: true });
  }
  report("The largest ACP host's memory after those turns", Math.max(...sizes), { atMost: 60, unit: "MB" });

  const [gemini] = PROGRAMS;
  const acpx = (...args) => output(node, ACPX, "--agent", commandOf(gemini).join(" "), "--format", "quiet", ...args);
  const target = await start(gemini);
  await acpx("sessions", "new");
  try {
    const sendAndWait = (prompt) => output(node, ORCR, "agent", "send", target, prompt, "--wait");
    const contenders = { orcr: checked(sendAndWait), acpx: checked((prompt) => acpx("prompt", prompt)) };
    const ms = await measure(contenders, { rounds: 11, roundMs: 1 });
    reportRatio("`orcr agent send --wait`, against the same turn through acpx", ms.orcr, ms.acpx, { atMost: 0.5 });
  } finally {
    await acpx("sessions", "close");
  }
}).finally(() => model.close());
