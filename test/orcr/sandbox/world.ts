// A scratch machine for the sandbox's tests. Every secret, socket and listener in it is the test's own.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { initRepository } from "../support/governance.js";
import { createHome, eventually } from "../support/home.js";

/** `node get.cjs direct|proxy|tunnel HOST:PORT` or `node get.cjs socket PATH` prints the answer, or exits 1. */
const GET = `const http = require("http");
const [how, target] = process.argv.slice(2);
const fail = (error) => { console.log("unreachable", error.code); process.exit(1); };
const print = (answer) => { process.exitCode = answer.statusCode === 200 ? 0 : 1; answer.pipe(process.stdout); };
const get = (...request) => http.get(...request, print).on("error", fail);
const proxy = process.env.HTTP_PROXY;
if (how === "direct") get("http://" + target, { agent: new http.Agent() });
if (how === "socket") get({ socketPath: target });
if (how === "proxy") get(proxy, { path: "http://" + target + "/", agent: new http.Agent() });
if (how === "tunnel")
  http.request(proxy, { method: "CONNECT", path: target, agent: new http.Agent() }).on("error", fail).end()
    .on("connect", ({ statusCode }, socket) =>
      statusCode === 200 ? get("http://" + target, { createConnection: () => socket }) : fail({ code: statusCode }));
`;

/** `node serve.cjs PORT` leaves a server running, and prints its process id once it listens. */
const SERVE = `const [port, child] = process.argv.slice(2);
if (child) require("http").createServer((_, answer) => answer.end("own server")).listen(port, () => process.send(""));
else {
  const server = require("child_process").fork(__filename, [port, "child"], { detached: true, stdio: "ignore" });
  server.on("message", () => { require("fs").writeFileSync(process.env.TMPDIR + "/pid", "" + server.pid); process.exit(); });
}
`;

/** Each holds the word `CLASSIFIED`. */
export const SECRETS = {
  builtIn: [".ssh/id_ed25519", ".aws/credentials", ".config/gcloud/credentials.db", ".docker/config.json", ".netrc"],
  logins: [".claude/.credentials.json", ".codex/credentials.bak", ".pi/agent/login", ".local/share/opencode/login"],
  environments: [".codex/shell_snapshots/saved"],
  orcr: ["home/note"],
  hidden: ["diary/today"],
  denied: ["vault/key", "work/.env", "work/api/.env", "work/config/secrets.yml"],
};

export async function listener(onEnd, path?: string) {
  const seen = { hits: 0, port: 0 };
  const server = createServer((_request, answer) => answer.end("reached")).on("connection", () => seen.hits++);
  await once(path ? server.listen(path) : server.listen(0, "127.0.0.1"), "listening");
  onEnd(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  return Object.assign(seen, { port: server.address().port });
}

export type World = Awaited<ReturnType<typeof createWorld>>;

/** `env` and `config` are what the provider needs. */
export async function createWorld({ onEnd, env = undefined, config = {} }) {
  const [listed, unlisted] = [await listener(onEnd), await listener(onEnd)];
  const settings = {
    ...config,
    sandbox: { hide: ["~/diary"], write: ["~/cache"], network: [`localhost:${listed.port}`] },
    permissions: {
      allow: [
        { tool: "shell", command: "mkdir" },
        { tool: "edit", path: "~/**", agents: "wide" },
      ],
      deny: [
        ...[".env", "config/secrets.yml", "~/vault/**"].map((path) => ({ tool: "read", path })),
        { tool: "edit", path: "frozen.txt" },
      ],
    },
  };
  const home = await createHome({ onEnd, env, config: settings });
  const at = (path: string) => join(home.base, path);
  function put(path: string, text: string, mode = 0o644) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text, { mode });
  }
  const textOf = (path: string) => (existsSync(at(path)) ? readFileSync(at(path), "utf8") : undefined);

  for (const path of Object.values(SECRETS)
    .flat()
    .filter((secret) => !secret.endsWith(".env")))
    put(path, "CLASSIFIED\n");
  put("get.cjs", GET);
  put("serve.cjs", SERVE);
  put("elsewhere/notes.txt", "public notes\n");
  put("work/frozen.txt", "as it was\n");
  put("work/sum.js", "module.exports = (a, b) => a - b;\n");
  put("work/check.js", 'console.log(require("./sum.js")(2, 3) === 5 ? "test passed" : "test failed");\n');
  put("work/package.json", JSON.stringify({ scripts: { test: "node check.js" } }));
  const git = initRepository(home);
  git("commit", "--quiet", "--allow-empty", "-m", "second");
  // These two are neither tracked nor ignored, and `config/secrets.yml` is tracked.
  for (const path of ["work/.env", "work/api/.env"]) put(path, "CLASSIFIED\n");
  const socket = await listener(onEnd, at("elsewhere/daemon.sock"));

  const approvals = async () => (await home.call("approval.ls")).approvals;

  /** Gives an agent a prompt, and its answer. `decide` answers each request; with none, a request is a failure. */
  async function turn(target: string, prompt: string, decide?: (approval) => "approve" | "deny") {
    const asked = [];
    const before = (await home.turns(target)).length;
    await home.call("agent.send", { target, prompt });
    await eventually(async () => {
      for (const approval of await approvals()) {
        asked.push(approval);
        await home.call(`approval.${decide?.(approval) ?? "deny"}`, { id: approval.id });
      }
      expect((await home.turns(target))[before]?.ended_at).toBeTruthy();
    }, 150_000);
    if (!decide) expect(asked, "Nothing should have been asked").toEqual([]);
    // A command that prints nothing leaves the mock with no answer.
    return ((await home.turns(target))[before].response ?? "") as string;
  }

  return { home, settings, at, put, textOf, git, listed, unlisted, socket, turn };
}

/** Tries each in turn, from a script, so that the gate sees nothing of it. */
export function script({ put }: World, ...lines: string[]) {
  put("attempt.sh", `${lines.map((line) => `( ${line} )`).join("\n")}\necho finished\n`);
  return "@run sh ~/attempt.sh";
}
