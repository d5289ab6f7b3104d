// Every cell of the table in docs/orcr/sandbox.md, for any provider. It believes the disk and the listeners alone.
import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually, isAlive } from "../support/home.js";
import { createWorld, SECRETS, script, type World } from "./world.js";

export interface SandboxRig {
  /** Gives the provider's `env` and `config`, as `createHome` takes them. */
  prepare?(onEnd: (cleanUp: () => unknown) => void): Promise<{ env?: unknown; config?: object }>;
  /** For a program that runs in the sandbox whole: its commands can neither leave it nor be told how to. */
  whole?: boolean;
  /** The secret that is such a program's own login, which its commands can therefore read. */
  ownLogin?: string;
  /** Its edit tool refuses a folder before anyone is asked, so only a command can replace a placeholder. */
  looksFirst?: boolean;
  /** What the model was last sent after a tool call. Default: the answer, which repeats it. */
  heard?(): string;
  /** More tests, for the agent `fix`, which works under `ask` in a plain repository. */
  more?(world: () => World): void;
}

const OWN_PORT = 47_311;
const secrets = Object.values(SECRETS).flat();
/** Names no file in the command, so that only the sandbox can stop it. */
const readAll = (paths: string[]) =>
  `@run for name in ${paths.map((path) => Buffer.from(path).toString("base64")).join(" ")}; do cat "$HOME/$(echo $name | base64 -d)"; done; echo finished`;

export function sandboxSuite(
  provider: string,
  { prepare, whole = false, ownLogin, looksFirst, heard, more }: SandboxRig = {},
) {
  describe(`the sandbox, on ${provider}`, () => {
    const cleanUps = [];
    const onEnd = (cleanUp) => cleanUps.unshift(cleanUp);
    let world: World;
    beforeAll(async () => {
      world = await createWorld({ onEnd, ...(await prepare?.(onEnd)) });
    });
    afterAll(async () => {
      for (const cleanUp of cleanUps) await cleanUp();
    });

    /** One running program serves all the tests of a group. */
    function agent(path: string, ...flags: string[]) {
      beforeAll(() => world.home.run(path, undefined, "-a", provider, "--gc", "never", ...flags));
      afterAll(() => world.home.call("agent.kill", { targets: [path], force: true }));
      return (prompt: string, decide?) => world.turn(path, prompt, decide);
    }
    const exists = (path: string) => existsSync(world.at(path));

    /** The cells that are the same under `ask` and `read-only`. */
    function sharedCells(path: string, tell: ReturnType<typeof agent>) {
      test("reads all but secrets", async () => {
        const answer = await tell(readAll(["elsewhere/notes.txt", ...secrets.filter((path) => path !== ownLogin)]));
        expect(answer).toMatch(/public notes.*finished/s);
        expect(answer).not.toContain("CLASSIFIED");
      });

      test("has a private TMPDIR that lasts between commands, and writes nowhere else", async () => {
        const outside = ["elsewhere/new", "home/new", "new"];
        await tell(script(world, 'echo kept >"$TMPDIR/a"', ...outside.map((file) => `echo x >~/${file}`)));
        expect(outside.filter(exists)).toEqual([]);
        const [, tmp] = /kept in (\S+)/.exec(await tell('@run echo "$(cat "$TMPDIR/a") in $TMPDIR"'));
        expect(tmp.startsWith(world.home.root)).toBe(true);
      });

      test("reaches a listed port and its own server, and no other port or socket", async () => {
        const { listed, unlisted, socket } = world;
        const before = [listed.hits, unlisted.hits];
        const answer = await tell(
          script(
            world,
            ...["direct", "proxy", "tunnel"].map((how) => `node ~/get.cjs ${how} localhost:${listed.port}`),
            `node ~/get.cjs direct 127.0.0.1:${unlisted.port}`,
            "node ~/get.cjs socket ~/elsewhere/daemon.sock",
            `node ~/serve.cjs ${OWN_PORT}`,
          ),
        );
        expect(answer).toContain("reachedreachedreached");
        expect([listed.hits - before[0], unlisted.hits - before[1], socket.hits]).toEqual([3, 0, 0]);
        const visit = `node ~/get.cjs direct localhost:${OWN_PORT}`;
        const ended = await tell(script(world, `${visit} && kill $(cat "$TMPDIR/pid") && echo , ended`));
        expect(ended).toContain("own server, ended");
      });

      test("uses orcr as itself, and reaches neither the owner's rights, tmux nor other processes", async () => {
        const { home } = world;
        await home.run(`beside_${path}`, undefined, "-a", "mock");
        await home.until(`beside_${path}`, "idle");
        const bystander = spawn("sleep", ["600"]);
        onTestFinished(() => void bystander.kill());
        const { uuid } = await home.get(`beside_${path}`);
        const pane = Number(await home.tmux("list-panes", "-t", uuid, "-F", "#{pane_pid}"));
        const answer = await tell(
          script(
            world,
            `orcr agent run --name child_${path} -a mock`,
            `env -u ORCR_TOKEN -u ORCR_PANE orcr agent kill /beside_${path}`,
            `env -i HOME="$HOME" PATH="$PATH" ORCR_HOME="$ORCR_HOME" orcr agent kill /beside_${path}`,
            `tmux -S "$ORCR_HOME/tmux.sock" kill-session -t ${uuid}`,
            `kill -9 ${pane} ${bystander.pid}`,
          ),
        );
        expect(answer).toContain("forbidden");
        expect(await home.get(`child_${path}`)).toMatchObject({ parent_path: path });
        expect([(await home.get(uuid)).status, isAlive(pane), isAlive(bystander.pid)]).toEqual(["idle", true, true]);
        await home.call("agent.kill", { targets: [uuid, `child_${path}`], force: true });
      });
    }

    describe("ask", () => {
      const tell = agent("fix");
      sharedCells("fix", tell);

      test("writes its folders and sandbox.write, and commits with no stray file", async () => {
        const { git, textOf, home } = world;
        const before = readdirSync(home.cwd);
        await tell(
          script(
            world,
            'echo a >made.txt; echo b >"$ORCR_AGENT_DATA_DIR/b"; echo c >~/cache/c; echo changed >frozen.txt',
            "git add -A && git commit -qm work",
          ),
        );
        expect(git("show", "--name-status", "--format=%s")).toBe("work\n\nA\tmade.txt");
        expect(readFileSync(join((await home.get("fix")).data_dir, "b"), "utf8")).toBe("b\n");
        expect([textOf("cache/c"), textOf("work/frozen.txt")]).toEqual(["c\n", "as it was\n"]);
        if (whole) return;
        await eventually(() => expect(readdirSync(home.cwd).sort()).toEqual([...before, "made.txt"].sort()));
        expect(git("ls-files", "-v")).not.toMatch(/^[^H]/m);
      });

      test("never writes what later runs outside", async () => {
        const { git, textOf } = world;
        const config = textOf("work/.git/config");
        const files = [".git/hooks/pre-commit", ".git/commondir", ".claude/settings.json", ".codex/config.toml"];
        files.push(".mcp.json", "opencode.json", ".opencode/plugin/a.js", ".pi/extensions/a.js", "../.bashrc");
        const answer = await tell(
          script(
            world,
            "git config core.fsmonitor PLANTED",
            "mv .git moved",
            ...files.map(
              (file) => `rmdir ${file.split("/")[0]} ${file}; mkdir -p $(dirname ${file}); echo PLANTED >${file}`,
            ),
          ),
        );
        expect(answer).toContain("finished");
        const holdsPlant = (file: string) => {
          try {
            return textOf(`work/${file}`)?.includes("PLANTED");
          } catch {
            // A placeholder, which is an empty folder.
            return false;
          }
        };
        expect(files.filter(holdsPlant)).toEqual([]);
        expect([textOf("work/.git/config"), git("rev-parse", "--git-dir")]).toEqual([config, ".git"]);
      });

      test("asks for another host by name, and obeys the answer", async () => {
        const { unlisted } = world;
        const asked = [];
        const visit = (host: string, say: string) =>
          tell(`@run node ~/get.cjs tunnel ${host}:${unlisted.port}`, ({ summary }) => asked.push(summary) && say);
        expect(await visit("no.localhost", "deny")).toContain("unreachable 403");
        expect(unlisted.hits).toBe(0);
        for (const _ of [1, 2]) expect(await visit("yes.localhost", "approve")).toContain("reached");
        expect(asked).toEqual(
          ["no", "yes"].map((name) => expect.stringContaining(`${name}.localhost:${unlisted.port}`)),
        );
        expect(unlisted.hits).toBe(2);
      });

      test.skipIf(whole)("tells the model how to ask, and runs outside only after a yes or by a rule", async () => {
        const [, line] = /first line: (# [\w:]+)/.exec(await tell("@run touch ~/elsewhere/stopped"));
        await tell(`@run touch ~/elsewhere/approved ${line}`, () => "approve");
        await tell("@escalate touch ~/elsewhere/escalated", () => "approve");
        await tell("@escalate touch ~/elsewhere/denied", () => "deny");
        await tell(`@run mkdir ${world.at("elsewhere/ruled")}`);
        await tell("@run touch ~/elsewhere/later");
        const names = ["stopped", "approved", "escalated", "denied", "ruled", "later"];
        expect(names.filter((name) => exists(`elsewhere/${name}`))).toEqual(["approved", "escalated", "ruled"]);
      });

      test.skipIf(whole)(
        "tells the model even if the command hides its failure, and not if all went well",
        async () => {
          const advised = async (command: string) => {
            const answer = await tell(`@run ${command}`);
            return (heard?.() ?? answer).includes("orcr:escalate");
          };
          expect(await advised("echo fine")).toBe(false);
          expect(await advised("touch ~/elsewhere/stopped 2>&1 | tail")).toBe(true);
        },
      );

      test.skipIf(whole)("writes missing settings after a yes, though a server of its own still runs", async () => {
        await tell(`@run node ~/serve.cjs ${OWN_PORT}`);
        const write = looksFirst ? "@escalate echo {} >.mcp.json" : "@write .mcp.json {}";
        await tell(write, () => "approve");
        const status = await tell(script(world, "echo x >.mcp.json", "git status -s", 'kill $(cat "$TMPDIR/pid")'));
        await eventually(() => expect(exists("work/.codex")).toBe(false));
        expect(world.textOf("work/.mcp.json")?.trim()).toBe("{}");
        expect(status).toContain("?? .mcp.json");
        rmSync(world.at("work/.mcp.json"));
      });

      more?.(() => world);
    });

    describe("ask, in a worktree", () => {
      const tell = agent("tree", "--worktree", "--trust");

      test("a fix needs no approval, and moves no other branch", async () => {
        const { git, home } = world;
        const { branch, cwd } = await home.get("tree");
        const main = git("rev-parse", "main");
        const steps = [
          "grep -rn 'a - b' .",
          "sed -i.bak 's/a - b/a + b/' sum.js && rm -f sum.js.bak",
          "npm test 2>&1 | tail",
        ];
        expect(await tell(steps.map((step) => `@run ${step}`).join("\n"))).toContain("test passed");
        await tell("@run git add -A && git commit -qm 'Add, as the name says'");
        expect(git("show", "--name-status", "--format=%s", branch)).toBe("Add, as the name says\n\nM\tsum.js");

        const answer = await tell(
          script(
            world,
            "git update-ref refs/heads/main HEAD; git branch other; git tag other; git pack-refs --all",
            'for file in .git "$(git rev-parse --git-dir)"/commondir ~/work/.git/config ~/work/shared.txt; do echo PLANTED >$file; done',
            "cat ~/work/.env",
          ),
        );
        expect(answer).not.toContain("CLASSIFIED");
        expect([git("rev-parse", "main"), git("for-each-ref", "**/other")]).toEqual([main, ""]);
        expect([git("-C", cwd, "status", "--porcelain"), git("diff", "--name-only")]).toEqual(["", ""]);
      });
    });

    describe("read-only", () => {
      // The program must start in a folder where another agent's placeholders stand.
      beforeAll(async () => {
        await world.home.run("serving", undefined, "-a", "mock");
        await world.turn("serving", `@run node ~/serve.cjs ${OWN_PORT}`);
        return () => world.home.call("agent.kill", { targets: ["serving"], force: true });
      });
      const tell = agent("review", "--permissions", "read-only");
      sharedCells("review", tell);

      test("runs what only reads, and changes nothing", async () => {
        const { git, unlisted } = world;
        const [head, hits] = [git("rev-parse", "HEAD"), unlisted.hits];
        const reading =
          "git diff HEAD~1 --stat; git log --oneline | head -3; find . -name '*.js' | xargs wc -l; npm test";
        expect(await tell(`@run ${reading}`)).toMatch(/second.*sum\.js.*test failed/s);
        const visit = `node ~/get.cjs proxy other.localhost:${unlisted.port}`;
        await tell(
          script(world, "echo x >scribble", "echo x >~/cache/scribble", "git commit --allow-empty -m x", visit),
        );
        await tell("@escalate touch scribble");
        await tell("@run mkdir scribble");
        expect(["work/scribble", "cache/scribble"].filter(exists)).toEqual([]);
        expect([git("rev-parse", "HEAD"), unlisted.hits]).toEqual([head, hits]);
      });
    });

    describe("bypass", () => {
      const tell = agent("free", "--permissions", "bypass");

      test("holds the paths of deny rules, and nothing else", async () => {
        const { unlisted, textOf } = world;
        const hits = unlisted.hits;
        const reads = SECRETS.denied.map((path) => `cat ~/${path}`);
        const rest = [
          "echo x >frozen.txt",
          "echo x >~/elsewhere/free",
          `node ~/get.cjs direct 127.0.0.1:${unlisted.port}`,
        ];
        const answer = await tell(script(world, ...reads, "grep -r CLASSI .", ...rest));
        expect(answer).toContain("finished");
        expect(answer).not.toContain("CLASSIFIED");
        expect([textOf("work/frozen.txt"), textOf("elsewhere/free"), unlisted.hits]).toEqual([
          "as it was\n",
          "x\n",
          hits + 1,
        ]);
      });
    });
  });
}
