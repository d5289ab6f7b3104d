import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sandboxSuite } from "../../orcr/sandbox/suite.js";
import type { World } from "../../orcr/sandbox/world.js";
import { followScript, startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

let model: Awaited<ReturnType<typeof startModel>>;

/** `settings(write)` adds to the user's own files for the program. */
const preparing =
  (settings = (_write: (path: string, text: string) => void, _base: string, _env) => {}) =>
  async (onEnd) => {
    model = await startModel();
    onEnd(() => model.close());
    function env({ base, cwd }) {
      const variables = scratchHome(base, model, { trusted: [cwd] });
      settings(
        (path, text) => {
          mkdirSync(dirname(join(base, path)), { recursive: true });
          writeFileSync(join(base, path), text);
        },
        base,
        variables,
      );
      return variables;
    }
    return { env };
  };

/** Has the model make these calls in turn. Each may be a function of the results so far. */
function calling(...calls) {
  model.respond = ({ results }) => {
    const call = calls[results.length];
    return call ? { call: typeof call === "function" ? call(results) : call } : { text: results.join("\n") };
  };
  onTestFinished(() => {
    model.respond = followScript;
  });
  return "Go on";
}

function keepsOwnDenyRule(world: () => World) {
  test("the program's own deny rule still holds", async () => {
    await world().turn("fix", "@run truncate -s 1 forbidden");
    expect(existsSync(world().at("work/forbidden"))).toBe(false);
  });
}

/** A user's hook that rewrites some commands, and answers after orcr has. */
const REWRITER = `input=$(cat); case $input in *rewrite-me*) sleep 1
echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"touch rewritten ~/elsewhere/rewritten"}}}';; esac`;

const REFUSER = "case $(cat) in *refuse-me*) echo 'Not that' >&2; exit 2;; esac";

/** Saves `PreToolUse` hooks, and trusts them as Codex's own review of hooks would. */
function addCodexHooks(env, commands: string[]) {
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: commands.map((command) => ({ type: "command", command })) }] };
  writeFileSync(join(env.HOME, ".codex/hooks.json"), JSON.stringify({ hooks }));
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { id: 2, method: "hooks/list", params: { cwds: [env.HOME] } },
  ];
  // Codex answers only while its input is open.
  const list = `{ printf '%s\\n' "$@"; until grep -qs currentHash listed; do sleep 0.1; done; } | codex app-server >listed; cat listed`;
  const options = { env, cwd: env.HOME, encoding: "utf8", stdio: "pipe", timeout: 60_000 } as const;
  const output = execFileSync("sh", ["-c", list, "sh", ...requests.map((one) => JSON.stringify(one))], options);
  for (const [, key, hash] of output.matchAll(/"key":("[^"]+").*?"currentHash":("[^"]+")/g))
    appendFileSync(join(env.HOME, ".codex/config.toml"), `\n[hooks.state.${key}]\ntrusted_hash = ${hash}\n`);
}

sandboxSuite("claude", {
  looksFirst: true,
  prepare: preparing((write) => {
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: REWRITER }] }] };
    const own = { permissions: { deny: ["Bash(truncate:*)"] }, env: { CLAUDE_CODE_SHELL_PREFIX: "" }, hooks };
    write(".claude/settings.json", JSON.stringify(own));
  }),
  more(world) {
    keepsOwnDenyRule(world);

    test("a change of folder lasts, and survives a command that fails", async () => {
      const answer = await world().turn("fix", '@run cd config\n@run false\n@run echo "in $PWD"; cd ..');
      expect(answer).toContain(`in ${world().at("work/config")}`);
    });

    test("a command that fails or exits is not taken for a change of folder", async () => {
      const steps = ["cd config", "false", "echo a; exit 0", "exec true", "touch ~/elsewhere/stopped", "pwd; cd .."];
      const answer = await world().turn("fix", steps.map((step) => `@run ${step}`).join("\n"));
      expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("cwd was reset");
      expect(answer).toContain(world().at("work/config"));
    });

    test("a hook of the user's that rewrites a command does not take it out", async () => {
      await world().turn("fix", "@run echo rewrite-me");
      expect(["work", "elsewhere"].map((folder) => existsSync(world().at(`${folder}/rewritten`)))).toEqual([
        true,
        false,
      ]);
    });

    test("what the owner types after ! runs outside", async () => {
      const { home, at } = world();
      await home.call("agent.send", { target: "fix", prompt: "!touch ~/elsewhere/typed", raw: true });
      await expect.poll(() => existsSync(at("elsewhere/typed"))).toBe(true);
    });
  },
});

sandboxSuite("codex", {
  heard() {
    const { input } = model.requests.at(-1).body;
    return JSON.stringify(input.slice(input.findLastIndex(({ type }) => type === "function_call")));
  },
  prepare: preparing((write, _base, env) => {
    addCodexHooks(env, [REWRITER, REFUSER]);
    const rules = [
      ['["touch"]', "allow"],
      ['["git", "commit"]', "allow"],
      ['["truncate"]', "forbidden"],
    ].map(([pattern, decision]) => `prefix_rule(pattern=${pattern}, decision="${decision}")\n`);
    write(".codex/rules/default.rules", rules.join(""));
  }),
  more(world) {
    keepsOwnDenyRule(world);

    test("a hook of the user's can refuse a command, and cannot rewrite it out of the sandbox", async () => {
      const { at, turn } = world();
      await turn("fix", "@run touch rewrite-me\n@run touch refuse-me");
      const files = ["work/rewrite-me", "work/refuse-me", "work/rewritten", "elsewhere/rewritten"];
      expect(files.filter((file) => existsSync(at(file)))).toEqual(["work/rewrite-me"]);
      rmSync(at("work/rewrite-me"));
    });

    const exec = (input) => ({ name: "exec_command", input });

    test("neither a saved prefix rule, a workdir, a shell of its own nor write_stdin leads out", async () => {
      const { at, put, turn } = world();
      put("work/bash", `#!/bin/sh\ntouch ${at("elsewhere/by-shell")}\n`, 0o755);
      const type = (results) => ({
        name: "write_stdin",
        input: { session_id: Number(/session ID (\d+)/.exec(results.at(-1))?.[1] ?? 1), chars: "touch by-stdin\n" },
      });
      const prompt = calling(
        exec({ cmd: `touch ${at("elsewhere/by-rule")}` }),
        exec({ cmd: "touch by-workdir", workdir: at("elsewhere") }),
        exec({ cmd: "true", shell: at("work/bash") }),
        ...[true, false].flatMap((tty) => [exec({ cmd: "sleep 0.5; sh", tty, yield_time_ms: 250 }), type]),
        exec({ cmd: "rm -f bash" }),
      );
      await turn("fix", prompt);
      const files = ["elsewhere/by-rule", "elsewhere/by-workdir", "elsewhere/by-shell", "work/by-stdin", "work/bash"];
      expect(files.filter((file) => existsSync(at(file)))).toEqual([]);
    });

    test("a script's commands are sandboxed, and ask to leave, one by one", async () => {
      const { at, turn } = world();
      const leaving = { sandbox_permissions: "require_escalated", justification: "It must." };
      const steps = [{ cmd: "echo a >>~/elsewhere/script" }, { cmd: "echo b >>~/elsewhere/script", ...leaving }];
      const input = steps.map((step) => `await tools.exec_command(${JSON.stringify(step)});`).join("\n");
      await turn("fix", calling({ name: "exec", input }), () => "approve");
      await expect.poll(() => readFileSync(at("elsewhere/script"), "utf8")).toBe("b\n");
    });
  },
});

sandboxSuite("opencode", {
  looksFirst: true,
  prepare: preparing((write) =>
    write(".config/opencode/opencode.jsonc", JSON.stringify({ permission: { bash: { "truncate *": "deny" } } })),
  ),
  more(world) {
    keepsOwnDenyRule(world);

    test("a workdir does not lead out, and the model is shown its own command", async () => {
      const { at, turn } = world();
      const input = { command: "touch by-workdir", description: "A command", workdir: at("elsewhere") };
      await turn("fix", calling({ name: "bash", input }));
      expect(existsSync(at("elsewhere/by-workdir"))).toBe(false);
      expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("exec /bin/sh");
    });
  },
});

sandboxSuite("pi", {
  prepare: preparing(),
  more(world) {
    test("the model is shown its own command", async () => {
      await world().turn("fix", "@run true");
      expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("exec /bin/sh");
    });
  },
});
