import { findExecutable } from "../../system/executable.js";
import { isGone, type Key, type Terminal, unlessGone } from "../terminal.js";
import { TmuxClient, tmuxWord } from "./client.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** tmux ignores the case of a key's name. */
const tmuxKey = (key: Key) => tmuxWord(key.replace("backspace", "bspace").replace("ctrl+", "C-").replace("alt+", "M-"));

const OPTIONS = Object.entries({
  "default-terminal": "screen-256color",
  "escape-time": "10",
  "focus-events": "on",
  mouse: "on",
  "status-left": "",
  "status-right": "Ctrl-b d detaches ",
}).map(([name, value]) => `set-option -g ${name} ${tmuxWord(value)}`);

const OPEN_TRIES = 5;

export const hasTmux = (env: Variables = process.env): boolean => findExecutable("tmux", env.PATH) !== undefined;

/** One tmux server for each home, and one tmux session for each pane, so that each can be attached alone. */
export function createTmux({ home, env = process.env }: { home: string; env?: Variables }): Terminal {
  const tmux = new TmuxClient(home, env.PATH);
  // Without `=` tmux would take any session whose name begins with the id.
  const target = (id: string) => `=${id}:`;
  let versionChecked = false;

  const paste: Terminal["paste"] = (id, pieces, keys = []) => {
    const pane = `-t ${tmuxWord(target(id))}`;
    return tmux.script([
      // Someone who is scrolling back would otherwise get the keys.
      `copy-mode -q ${pane}`,
      ...pieces
        .filter((piece) => piece !== "")
        .flatMap((piece) => [`set-buffer -b orcr -- ${tmuxWord(piece)}`, `paste-buffer -p -r -d -b orcr ${pane}`]),
      ...keys.map((key) => `send-keys ${pane} ${tmuxKey(key)}`),
    ]);
  };

  return {
    name: "tmux",
    paneVariables: ["TERM"],
    version: () => tmux.version(),
    async open({ id, title, argv }) {
      if (!versionChecked) await tmux.version();
      versionChecked = true;
      // tmux expands `#` in a title.
      const name = title.replaceAll("#", "_");
      const session = ["new-session", "-d", "-s", id, "-n", name, "-x", "160", "-y", "50", "--", ...argv];
      for (let tries = 1; ; tries++) {
        try {
          // The server keeps its first client's arguments for life, so those say nothing of any one agent.
          await tmux.script([...OPTIONS, session.map(tmuxWord).join(" ")], { startServer: true });
          return;
        } catch (error) {
          // The server exits with its last session, and may do so just as this call reaches it.
          if (!isGone(error) || tries === OPEN_TRIES) throw error;
        }
      }
    },
    async list() {
      const names = await tmux.run(["list-sessions", "-F", "#{session_name}"]).catch(unlessGone);
      return names?.split("\n").filter(Boolean) ?? [];
    },
    paste,
    press: (id, keys) => paste(id, [], keys),
    screen: (id) => tmux.look(["capture-pane", "-p", "-t", target(id)]),
    async attachArgv(id, { takeover }) {
      const attach = tmux.argv(["attach-session", ...(takeover ? ["-d"] : []), "-t", target(id)]);
      return ["/bin/sh", "-c", 'cd -- "$0" && exec "$@"', home, ...attach];
    },
    async close(id) {
      await tmux.run(["kill-session", "-t", target(id)]).catch(unlessGone);
    },
  };
}
