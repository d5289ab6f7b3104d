// Stands in for the command line of herdr 0.8.2. `STAND_IN_TMUX` names the tmux that supplies its pseudo-terminals.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { serve } from "./server.mjs";

const { env } = process;
const config = join(env.XDG_CONFIG_HOME || join(env.HOME, ".config"), "herdr");
const folderOf = (name) => (name === "default" ? config : join(config, "sessions", name));

const args = process.argv.slice(2);
const session = args[0] === "--session" ? args.splice(0, 2)[1] : (env.HERDR_SESSION ?? "default");

function fail(code, message) {
  console.error(JSON.stringify({ error: { code, message } }));
  process.exit(1);
}

/** Undefined if nothing serves the session. */
const ask = (name, method) =>
  new Promise((resolve) => {
    let reply = "";
    connect(join(folderOf(name), "herdr.sock"))
      .on("data", (bytes) => (reply += bytes))
      .on("error", () => resolve(undefined))
      .on("close", () => resolve(reply ? JSON.parse(reply).result : {}))
      .write(`${JSON.stringify({ id: "cli", method, params: {} })}\n`);
  });

async function row(name) {
  const [session_dir, running] = [folderOf(name), (await ask(name, "ping")) !== undefined];
  return { name, default: name === "default", running, socket_path: join(session_dir, "herdr.sock"), session_dir };
}

const command = args.slice(0, 2).join(" ");
if (command === "--version") console.log("herdr 0.8.2");
else if (command === "session list") {
  const named = existsSync(join(config, "sessions")) ? readdirSync(join(config, "sessions")) : [];
  console.log(JSON.stringify({ sessions: await Promise.all(["default", ...named].map(row)) }));
} else if (command === "session stop") {
  if (!(await ask(args[2], "server.stop"))) fail("session_not_running", "the session is not running");
  console.log(JSON.stringify({ stopped: true, session: await row(args[2]) }));
} else if (command === "server") {
  if (await ask(session, "ping")) fail("already_running", "the session is already served");
  serve(session, folderOf(session));
} else if (command === "terminal attach") {
  const tmux = (words, stdio) =>
    spawnSync(env.STAND_IN_TMUX, ["-u", "-S", "pty", ...words, "-t", `=${args[2]}`], { cwd: folderOf(session), stdio });
  if (tmux(["list-clients"]).stdout.length > 0 && !args.includes("--takeover")) fail("attached", "already attached");
  process.exit(tmux(["attach-session", "-d"], "inherit").status);
} else fail("usage", `the stand-in has no command "${args.join(" ")}"`);
