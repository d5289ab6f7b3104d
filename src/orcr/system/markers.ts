/** The variables that a program is started with. */
export type Environment = Readonly<Record<string, string>>;

const TERMINALS = [
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|COLUMNS|LINES|TERMCAP|TERM|TERM_PROGRAM|TERM_PROGRAM_VERSION|TERM_SESSION_ID)$/,
  /^(ZELLIJ|ITERM|KITTY|WEZTERM|LC_TERMINAL)(_|$)/,
  /^HERDR_(ENV|SOCKET_PATH|BIN_PATH|WORKSPACE_ID|TAB_ID|PANE_ID|SESSION|AGENT)$/,
];

// Named one by one: the same prefixes also hold logins and settings, which a new agent needs.
const AGENTS = [
  /^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|PROJECT_DIR|ENV_FILE|EFFORT))$/,
  /^CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|SESSION_\w+|SSE_PORT|EXECPATH|MESSAGING_\w+)$/,
  /^CODEX_(THREAD_ID|SESSION_ID|CI|SANDBOX|SANDBOX_NETWORK_DISABLED|MANAGED_\w+)$/,
  /^(OPENCODE|OPENCODE_(PID|RUN_ID|PROCESS_ROLE)|PI_CODING_AGENT|GEMINI_CLI|CURSOR_AGENT)$/,
  /^ORCR_(ID|PATH|PARENT_ID|PARENT_PATH|AGENT_DATA_DIR|LOOP_DATA_DIR|RUN|TOKEN|PANE|HOOK|LAUNCH_DIR)$/,
];

const MARKERS = [...TERMINALS, ...AGENTS];

/** `env` less the variables that tell a program that it runs inside some agent or terminal. */
export function withoutMarkers(env: Readonly<Record<string, string | undefined>>): Environment {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !MARKERS.some((marker) => marker.test(name))) kept[name] = value;
  }
  return kept;
}
