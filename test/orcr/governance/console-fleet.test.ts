import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codeBlocks } from "../../support/docs.js";
import { listener } from "../sandbox/world.js";
import { tell, trail } from "../support/governance.js";
import { createHome } from "../support/home.js";
import { signIn } from "../support/page.js";

test("the page's calls are checked and audited as the owner's, with the environment of whoever made its link", async () => {
  const home = await createHome({ config: { defaults: { permissions: "bypass" } } });
  await home.json("server", "start");
  const other = join(home.cwd, "other");
  mkdirSync(other);
  const first = await signIn(home, { env: { WHOSE: "first" } });
  const second = await signIn(home, { env: { WHOSE: "second", KEPT: "only-in-memory" }, cwd: other });
  expect(spawnSync("grep", ["-rl", "only-in-memory", home.root]).status).toBe(1);

  await first.call("agent.run", { name: "a", prompt: "@run echo $WHOSE $PWD" });
  await second.call("agent.run", { name: "b", prompt: "@run echo $WHOSE $PWD" });
  expect([await home.answer("a"), await home.answer("b")]).toEqual([`first ${home.cwd}`, `second ${other}`]);
  expect(await first.call("agent.run", { name: "a" })).toMatchObject({ error: { code: "state_conflict" } });
  expect(await first.call("agent.send", { target: "a" })).toMatchObject({ error: { code: "invalid_request" } });

  const kill = { targets: ["a"] };
  expect((await first.post("agent.kill", kill, { cookie: "" })).status).toBe(401);
  expect((await first.post("agent.kill", kill, { origin: "http://127.0.0.1:1" })).status).toBe(403);
  for (const method of ["console.open", "pool.serve"]) expect((await first.post(method)).status).toBe(404);
  expect(await first.call("agent.kill", kill)).toMatchObject({ result: { killed: [{ path: "a" }] } });
  expect((await trail(home)).filter((entry) => entry.includes("agent.kill"))).toEqual(["owner agent.kill allowed"]);

  const stream = await first.post("events.watch");
  await home.json("console", "--close");
  await expect(stream.text()).rejects.toThrow();
});

const VISIT = `const [how, url] = process.argv.slice(2);
const request = how === "proxy" ? [process.env.HTTP_PROXY, { path: url }] : [url];
require("http").get(...request, (answer) => console.log(answer.resume().statusCode)).on("error", () => console.log("none"));`;

// Elsewhere a listed port is reached directly, and only the sign-in keeps an agent out.
test.runIf(process.platform === "linux")(
  "a sandboxed agent cannot reach the console, even with a link and its port listed",
  async () => {
    const home = await createHome();
    const control = await listener(onTestFinished);
    const { url } = await home.json("console");
    const { port } = new URL(url);
    home.configure({
      sandbox: { network: [`localhost:${port}`, `localhost:${control.port}`, `alias.localhost:${port}`] },
    });
    await home.call("server.reload");
    writeFileSync(join(home.cwd, "visit.cjs"), VISIT);
    await home.run("a");
    const visit = (...visits) => tell(home, "a", `@run ${visits.map((how) => `node visit.cjs ${how}`).join("; ")}`);

    const allowed = `http://127.0.0.1:${control.port}/`;
    expect(await visit(`direct ${allowed}`, `proxy ${allowed}`)).toBe("200\n200");
    const alias = url.replace("127.0.0.1", "alias.localhost");
    expect(await visit(`direct ${url}`, `proxy ${url}`, `proxy ${alias}`)).toBe("none\n403\n403");
    expect(await tell(home, "a", "@run orcr console")).toContain("forbidden");
    expect((await fetch(url, { redirect: "manual" })).status).toBe(303);
  },
);

test("the commands in docs/orcr/console.md open the console on a chosen port, and close it", async () => {
  const home = await createHome();
  const [open, onPort, close] = codeBlocks("docs/orcr/console.md", "sh").map((line) => line.trim().split(" ").slice(1));
  const { port } = new URL((await home.json(...open)).url);
  await home.json(...close);
  const { url } = await home.json(...onPort.with(-1, port));
  expect([new URL(url).port, (await fetch(url, { redirect: "manual" })).status]).toEqual([port, 303]);
  expect(await home.json(...close)).toEqual({ closed: true });
});

test("a folder that is typed into the page may start with ~", async () => {
  const home = await createHome();
  const page = await signIn(home);
  expect(await page.call("agent.run", { name: "a", cwd: "~/work" })).toMatchObject({
    result: { agent: { cwd: home.cwd } },
  });
});
