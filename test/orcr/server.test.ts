import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../dist/orcr/server/migrations.js";
import { listen } from "../../dist/orcr/server/socket.js";
import { EventLog } from "../../dist/orcr/system/store/events.js";
import { Store } from "../../dist/orcr/system/store/store.js";
import { createHome, eventually, isAlive } from "./support/home.js";

async function rawSocket(home) {
  await home.call("server.status");
  const socket = connect(join(home.root, "orcr.sock")).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  return async (frame) => {
    socket.write(`${typeof frame === "string" ? frame : JSON.stringify(frame)}\n`);
    return JSON.parse((await lines.next()).value);
  };
}

describe("starting and stopping", () => {
  test("racing commands start one server, in a private home", async () => {
    const home = await createHome();
    const results = await Promise.all(Array.from({ length: 5 }, () => home.json("server", "status")));
    expect(new Set(results.map(({ pid }) => pid)).size).toBe(1);
    expect(results[0]).toMatchObject({ terminal: "tmux", version: expect.stringMatching(/^\d+\./), warnings: [] });
    expect([home.root, join(home.root, "orcr.sock")].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o600,
    ]);

    expect(statSync(join(home.root, "orcr.db")).mode & 0o777).toBe(0o600);

    expect((await home.json("server", "stop")).stopped).toBe(true);
    await eventually(() => expect(isAlive(results[0].pid)).toBe(false));
    expect((await home.json("server", "stop")).stopped).toBe(false);
  });

  test("a server whose home is removed goes too", async () => {
    const home = await createHome();
    const { pid } = await home.json("server", "start");
    rmSync(home.root, { recursive: true, maxRetries: 5 });
    await eventually(() => expect(isAlive(pid)).toBe(false));
  });

  test("a home that others can write to is refused", async () => {
    const home = await createHome();
    chmodSync(home.root, 0o777);
    expect(await home.attempt("agent", "ls")).toMatchObject({ code: 2, error: { details: { cause: "unsafe_home" } } });
  });

  test("a home too long for a socket path works", async () => {
    const home = await createHome({ name: `${"long home ".repeat(12)}/é` });
    expect((await home.orcr("agent", "ask", "--name", "a", "-p", "hello")).stdout).toBe("mock: hello\n");
  });

  test("--foreground stays until it is signalled", async () => {
    const home = await createHome();
    const server = home.start(["server", "start", "--foreground"]);
    await eventually(() => expect(server.output.stderr).toContain("Serving"));
    expect((await home.attempt("server", "start", "--foreground")).code).toBe(7);
    server.child.kill("SIGTERM");
    expect((await server.done).code).toBe(0);
    expect(await home.isRunning()).toBe(false);
  });

  test("without tmux or the provider's program, the error says how to install it", async () => {
    const home = await createHome({ config: { terminal: "tmux" } });
    const empty = join(home.base, "empty");
    mkdirSync(empty);
    const run = async (...args) =>
      JSON.parse(
        (await home.start(["agent", "run", "--json", "--name", "a", ...args], { env: { PATH: empty } }).done).stdout,
      );
    expect((await run()).error).toMatchObject({
      details: { cause: "terminal_missing" },
      message: expect.stringMatching(/apt install tmux/),
    });
    expect((await home.start(["doctor"], { env: { PATH: empty } }).done).code).toBe(2);

    await home.json("server", "stop");
    await home.json("server", "start");
    expect((await run("-a", "claude")).error).toMatchObject({
      code: "integration_missing",
      message: expect.stringMatching(/npm/),
    });
    expect((await run("-a", "nonesuch")).error.message).toMatch(/Use one of: .*mock/);
    expect((await home.json("doctor")).healthy).toBe(true);
  });

  test("the log is rotated", async () => {
    const home = await createHome({ config: { logs: { max_bytes: 1024, max_files: 2 }, misspelt: true } });
    for (let i = 0; i < 60; i++) await home.call("server.reload");
    await home.json("server", "stop");
    expect(readdirSync(join(home.root, "logs")).sort()).toEqual(["server.log", "server.log.1", "server.log.2"]);
  });

  test("a home reached by two paths has one server", async () => {
    const home = await createHome();
    symlinkSync(home.root, join(home.base, "link"));
    const { stdout } = await home.start(["server", "status", "--json"], { env: { ORCR_HOME: "~/link" } }).done;
    expect((await home.call("server.status")).pid).toBe(JSON.parse(stdout).result.pid);
  });
});

describe("the socket", () => {
  test("answers a plain request, and each bad one with an error", async () => {
    const home = await createHome();
    const send = await rawSocket(home);
    const request = { protocol: 1, id: "x", pid: process.pid, method: "agent.ls" };
    expect(await send(request)).toEqual({ id: "x", ok: true, result: { agents: [], truncated: false } });
    for (const [frame, id, code] of [
      ["not json", null, "invalid_request"],
      ["null", null, "invalid_request"],
      [{ id: 1 }, 1, "invalid_request"],
      [{ ...request, method: "constructor" }, "x", "invalid_request"],
      [{ ...request, params: { all: "yes" } }, "x", "invalid_request"],
      [{ ...request, protocol: 2 }, "x", "environment_error"],
      [{ ...request, method: "server.reload", token: "made up" }, "x", "forbidden"],
      ["x".repeat(16 * 2 ** 20 + 1), null, "invalid_request"],
    ]) {
      expect(await send(frame)).toMatchObject({ id, ok: false, error: { code } });
    }
    expect((await home.call("agent.ls")).agents).toEqual([]);
  });

  test("does a request that is sent again only once", async () => {
    const home = await createHome();
    const send = await rawSocket(home);
    const run = {
      protocol: 1,
      id: 1,
      pid: process.pid,
      key: "k1",
      method: "agent.run",
      params: { name: "a_{rand}", cwd: home.cwd },
    };
    const { uuid } = (await send(run)).result.agent;
    expect((await send(run)).result.agent.uuid).toBe(uuid);
    const prompt = { ...run, key: "k2", method: "agent.send", params: { target: uuid, prompt: "once" } };
    await send(prompt);
    await send(prompt);
    await home.answer(uuid);
    expect(await home.turns(uuid)).toHaveLength(1);
  });

  test("api schema describes the router", async () => {
    const home = await createHome();
    const { methods } = await home.json("api", "schema");
    expect(methods["agent.send"].params).toMatchObject({ type: "object", required: ["target", "prompt"] });
    expect(methods["agent.ls"].result.properties.agents.type).toBe("array");
  });

  test("a watch gives a snapshot, then every event once, through a crash", async () => {
    const home = await createHome();
    await home.run("w/a");
    await home.until("w/a", "idle");
    const events = await home.sdk.watch({ pattern: "w/*" });
    expect(events.snapshot.agents).toMatchObject([{ path: "w/a", status: "idle" }]);
    await home.run("elsewhere");
    await home.json("agent", "send", "w/a", "hello");
    await home.killServer();
    await home.answer("w/a");
    await home.json("agent", "kill", "w/a");

    const seen = [];
    for await (const event of events) {
      if (event.type !== "agent.updated") seen.push(event.agent?.status ?? event.type);
      if (event.agent?.status === "ended") break;
    }
    expect(seen).toEqual(["turn.queued", "working", "turn.started", "turn.ended", "idle", "ended"]);
  });

  test("a watcher that stops reading is sent little, and is told that it was cut off", async () => {
    const path = join((await createHome()).base, "watch.sock");
    const store = new Store(":memory:", MIGRATIONS);
    const events = new EventLog(store);
    const server = await listen(path, async (_, subscribe) =>
      subscribe(async function* (signal) {
        for await (const event of events.follow(0, () => true, signal)) yield { seq: event.seq, event };
      }),
    );
    const socket = connect(path);
    onTestFinished(() => void [socket.destroy(), server.close(), store.close()]);
    socket.write('{"protocol":1,"id":1,"method":"events.watch"}\n');
    await once(socket, "readable");

    for (let i = 0; i < 25_000; i++) events.add({ type: "config.reloaded", warnings: ["x".repeat(200)] });
    const frames = [];
    for await (const line of createInterface({ input: socket })) {
      frames.push(JSON.parse(line));
      if (frames.at(-1).error) break;
    }
    expect(frames.at(-1).error.details.reason).toBe("watch_cut_off");
    expect(frames.length).toBeLessThan(5000);
  });
});
