import { connect } from "node:net";
import { errnoOf } from "../../contract/errors.js";
import { TerminalError } from "../terminal.js";

const CALL_TIMEOUT_MS = 30_000;

export interface HerdrPane {
  /** Comes back after a restart of herdr, with a shell behind it, and changes when the pane is moved. */
  pane_id: string;
  /** Never names another process, and changes when herdr updates itself. */
  terminal_id: string;
  workspace_id: string;
  tab_id: string;
  focused: boolean;
  label?: string | null;
  agent?: string | null;
  agent_status: "working" | "blocked" | "idle" | "done" | "unknown";
  cwd?: string | null;
  foreground_cwd?: string | null;
}

type OfPane<More = unknown> = { pane_id: string } & More;
type Nothing = Record<string, never>;
type Launch = { type: "pane"; command: string[]; cwd: string; label: string };

/** The part of herdr's API that orcr uses: each method's parameters and result. */
interface Methods {
  ping: [Nothing, { version: string }];
  "workspace.create": [
    { label: string; cwd: string; focus: boolean },
    { tab: { tab_id: string; workspace_id: string } },
  ];
  "workspace.close": [{ workspace_id: string }, unknown];
  "workspace.focus": [{ workspace_id: string }, unknown];
  "layout.apply": [{ tab_id: string; tab_label: string; focus: false; root: Launch }, { layout: { root: OfPane } }];
  "agent.list": [Nothing, { agents: HerdrPane[] }];
  "pane.list": [Nothing, { panes: HerdrPane[] }];
  "pane.get": [OfPane, { pane: HerdrPane }];
  "pane.process_info": [OfPane, { process_info: { shell_pid?: number | null } }];
  "pane.read": [OfPane<{ source: "visible" }>, { read: { text: string } }];
  "pane.send_input": [OfPane<{ text: string }>, unknown];
  "pane.send_text": [OfPane<{ text: string }>, unknown];
  "pane.send_keys": [OfPane<{ keys: string[] }>, unknown];
  "pane.close": [OfPane, unknown];
}

/** Nothing serves the session, so it has no panes: they end with its server. */
export class NotRunning extends TerminalError {
  constructor(socket: string) {
    super("pane_gone", `herdr is not running at ${socket}.`);
  }
}

/** herdr takes one request on a connection, and reads a half-close as a hang-up. */
function exchange(path: string, line: string, timeoutMs: number): Promise<string> {
  return new Promise((resolve, reject) => {
    let reply = "";
    const unreachable = (why: string) => reject(new TerminalError("herdr_unreachable", `herdr at ${path} ${why}.`));
    const socket = connect({ path, timeout: timeoutMs }).setEncoding("utf8");
    socket.on("data", (text: string) => {
      reply += text;
      if (!text.endsWith("\n")) return;
      resolve(reply);
      socket.destroy();
    });
    socket.on("timeout", () => socket.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)));
    socket.on("error", (error) => {
      if (["ENOENT", "ECONNREFUSED"].includes(errnoOf(error) ?? "")) reject(new NotRunning(path));
      else unreachable(`failed: ${error.message}`);
    });
    socket.on("close", () => unreachable("hung up without an answer"));
    socket.write(line);
  });
}

export async function callHerdr<M extends keyof Methods>(
  socket: string,
  method: M,
  params: Methods[M][0],
  timeoutMs = CALL_TIMEOUT_MS,
): Promise<Methods[M][1]> {
  const line = `${JSON.stringify({ id: "orcr", method, params })}\n`;
  const { result, error } = JSON.parse(await exchange(socket, line, timeoutMs));
  if (!error) return result;
  if (error.code === "server_unavailable") throw new NotRunning(socket);
  const fault = error.code === "pane_not_found" ? "pane_gone" : "failed";
  throw new TerminalError(fault, `herdr: ${error.message} (${error.code})`);
}
