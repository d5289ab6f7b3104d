// herdr's methods over real processes, with the behaviour that can trip a driver up. A workspace here has one tab.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const KEYS = { enter: "\r", esc: "\x1b", tab: "\t", space: " ", backspace: "\x7f", up: "\x1b[A", down: "\x1b[B" };
const OK = { type: "ok" };

function refuse(code) {
  throw { code, message: code.replaceAll("_", " ") };
}

function bytesOf(key) {
  const letter = /^ctrl\+([a-z])$/i.exec(key)?.[1];
  if (letter) return String.fromCharCode(letter.charCodeAt(0) & 31);
  return KEYS[key.toLowerCase()] ?? (key.length === 1 ? key : refuse("invalid_key"));
}

export function createMethods(session, folder) {
  const { STAND_IN_TMUX, ...env } = process.env;
  const config = env.HERDR_CONFIG_PATH ? readFileSync(env.HERDR_CONFIG_PATH, "utf8") : "";
  const size = (key, fallback) => new RegExp(`headless_${key} = (\\d+)`).exec(config)?.[1] ?? fallback;
  const saved = join(folder, "session.json");
  let panes = [];
  let counter = 0;
  let active;

  const tmux = (args, input) =>
    spawnSync(STAND_IN_TMUX, ["-u", "-f", "/dev/null", "-S", "pty", ...args], {
      cwd: folder,
      env,
      input,
    }).stdout.toString();
  const nextId = () => (++counter).toString(36).toUpperCase();
  const newTerminalId = () => `term_${Date.now().toString(16)}${(++counter).toString(16)}`;
  const idsIn = (workspace_id) => ({
    workspace_id,
    tab_id: `${workspace_id}:t${nextId()}`,
    pane_id: `${workspace_id}:p${nextId()}`,
  });

  function start(ids, { command = [env.SHELL ?? "/bin/sh"], cwd, label, env: added }) {
    const terminal_id = newTerminalId();
    // A bad folder is not an error.
    const inside = cwd && statSync(cwd, { throwIfNoEntry: false })?.isDirectory() ? cwd : env.HOME;
    const own = { HERDR_ENV: 1, HERDR_SOCKET_PATH: join(folder, "herdr.sock"), HERDR_PANE_ID: ids.pane_id };
    const variables = { TERM: "xterm-256color", COLORTERM: "truecolor", HERDR_SESSION: session, ...added, ...own };
    const assignments = Object.entries(variables).map((pair) => pair.join("="));
    const argv = ["/bin/sh", "-c", 'cd "$0" && exec /usr/bin/env -u TMUX "$@"', inside, ...assignments, ...command];
    const create = ["new-session", "-dP", "-F", "#{pane_pid}", "-s", terminal_id];
    // A new pane copies the size of the active workspace's first pane.
    const parts = panes.filter(({ info }) => info.workspace_id === active).length || 1;
    const screen = ["-x", `${Math.floor(size("cols", "120") / parts)}`, "-y", size("rows", "40")];
    const pid = Number(tmux(["set", "-g", "exit-empty", "off", ";", ...create, ...screen, ...argv]));
    const info = { ...ids, terminal_id, label: label?.trim() || undefined, cwd: inside };
    const pane = { pid, aliases: [], info: { ...info, agent_status: "unknown", focused: false, revision: 0 } };
    panes.push(pane);
    return pane;
  }

  const signal = (target, name) => {
    try {
      return process.kill(target, name);
    } catch {
      return false;
    }
  };
  /** A pane goes the moment that its process exits, and nothing says how it ended. */
  const live = () => (panes = panes.filter(({ pid }) => signal(pid, 0)));
  const where = (test, code) => live().find(test) ?? refuse(code);
  const find = (id) => where(({ info, aliases }) => [info.pane_id, ...aliases].includes(id), "pane_not_found");
  const target = ({ info }) => ["-t", `=${info.terminal_id}:`];

  const focusedPane = () => panes.find(({ info }) => info.workspace_id === active)?.info;

  function holdersOf({ workspace_id, tab_id }, label = "shell") {
    const both = { workspace_id, label, number: 1, pane_count: 1, focused: false, agent_status: "unknown" };
    return { workspace: { ...both, tab_count: 1, active_tab_id: tab_id }, tab: { ...both, tab_id } };
  }

  function close(pane) {
    panes = panes.filter((other) => other !== pane);
    for (const name of ["SIGHUP", "SIGTERM", "SIGKILL"]) {
      if (signal(-pane.pid, name) && name === "SIGHUP") spawnSync("/bin/sleep", ["0.25"]);
    }
    tmux(["kill-session", ...target(pane)]);
    return OK;
  }

  /** With `-p`, the brackets come only if the program has asked for them. */
  function write(pane, text, ...flags) {
    if (text) tmux(["load-buffer", "-", ";", "paste-buffer", "-rd", ...flags, ...target(pane)], text);
    return OK;
  }

  function sendInput({ pane_id, text, keys = [] }) {
    const [pane, pressed] = [find(pane_id), keys.map(bytesOf).join("")];
    write(pane, text, "-p");
    return write(pane, pressed);
  }

  // After a restart each pane has its old ids and label, and a new shell.
  const restored = existsSync(saved) ? JSON.parse(readFileSync(saved, "utf8")) : { counter, panes };
  counter = restored.counter;
  for (const { info } of [...restored.panes]) start(info, info);

  return {
    ping: () => ({ type: "pong", version: "0.8.2", protocol: 20 }),
    "server.stop"() {
      writeFileSync(saved, JSON.stringify({ counter, panes: live() }));
      live().forEach(close);
      tmux(["kill-server"]);
      process.exit(0);
    },
    "server.live_handoff"() {
      for (const pane of live()) {
        const terminal_id = newTerminalId();
        tmux(["rename-session", ...target(pane), terminal_id]);
        pane.info.terminal_id = terminal_id;
      }
      return OK;
    },
    "workspace.create"({ label, cwd, focus }) {
      const { info } = start(idsIn(`w${nextId()}`), { cwd });
      if (focus || !active) active = info.workspace_id;
      return { type: "workspace_created", ...holdersOf(info, label), root_pane: info };
    },
    "workspace.focus"({ workspace_id }) {
      const { info } = where(({ info }) => info.workspace_id === workspace_id, "workspace_not_found");
      active = workspace_id;
      return { type: "workspace_info", workspace: holdersOf(info).workspace };
    },
    "pane.split"({ target_pane_id }) {
      const { workspace_id, tab_id } = find(target_pane_id).info;
      return { type: "pane_info", pane: start({ ...idsIn(workspace_id), tab_id }, {}).info };
    },
    "workspace.close": ({ workspace_id }) =>
      close(where(({ info }) => info.workspace_id === workspace_id, "workspace_not_found")),
    "layout.apply"({ tab_id: replaced, workspace_id: both, root }) {
      if (both) refuse("invalid_target");
      const old = where(({ info }) => info.tab_id === replaced, "tab_not_found");
      if (!existsSync(root.command[0])) refuse("layout_apply_failed");
      const { workspace_id, tab_id, pane_id } = start(idsIn(old.info.workspace_id), root).info;
      signal(old.pid, "SIGKILL");
      panes = panes.filter((pane) => pane !== old);
      const layout = { workspace_id, tab_id, focused_pane_id: pane_id, zoomed: false, root: { ...root, pane_id } };
      return { type: "layout_apply", layout };
    },
    "pane.list": () => ({
      type: "pane_list",
      panes: live().map(({ info }) => ({ ...info, focused: info === focusedPane() })),
    }),
    "agent.list": () => ({ type: "agent_list", agents: live().flatMap(({ info }) => (info.agent ? info : [])) }),
    "pane.get": ({ pane_id }) => ({ type: "pane_info", pane: find(pane_id).info }),
    "pane.rename": ({ pane_id, label }) => ({ type: "pane_info", pane: Object.assign(find(pane_id).info, { label }) }),
    "pane.report_agent"({ pane_id, agent, state }) {
      Object.assign(find(pane_id).info, { agent, agent_status: state });
      return OK;
    },
    "pane.move"({ pane_id }) {
      const pane = find(pane_id);
      const { workspace_id, tab_id } = pane.info;
      pane.aliases.push(pane_id);
      Object.assign(pane.info, idsIn(`w${nextId()}`));
      const area = { x: 0, y: 0, width: 120, height: 40 };
      const focused_pane_id = pane.info.pane_id;
      const target_layout = { ...pane.info, focused_pane_id, area, panes: [], splits: [], zoomed: false };
      const previous = { previous_pane_id: pane_id, previous_workspace_id: workspace_id, previous_tab_id: tab_id };
      const move_result = { changed: true, pane: pane.info, focused_pane_id, target_layout, ...previous };
      return { type: "pane_move", move_result };
    },
    "pane.process_info": ({ pane_id }) => ({
      type: "pane_process_info",
      process_info: { pane_id, shell_pid: find(pane_id).pid },
    }),
    "pane.read"({ pane_id, source }) {
      // The real one may scroll the program for 20 s.
      if (source.startsWith("recent")) refuse("timeout");
      const pane = find(pane_id);
      const { workspace_id, tab_id } = pane.info;
      const read = { source, format: "text", revision: 0, truncated: false, pane_id, workspace_id, tab_id };
      return { type: "pane_read", read: { ...read, text: tmux(["capture-pane", "-p", ...target(pane)]) } };
    },
    "pane.send_text": ({ pane_id, text }) => write(find(pane_id), text),
    "pane.send_input": sendInput,
    "pane.send_keys": ({ pane_id, keys }) => sendInput({ pane_id, keys }),
    "pane.close": ({ pane_id }) => close(find(pane_id)),
  };
}
