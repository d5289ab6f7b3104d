import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callerWith } from "../support/caller.mjs";
import { pending, tell, trail } from "../support/governance.js";
import { createHome, type TestHome } from "../support/home.js";
import { loopsOf } from "../support/loops.js";

const ANY_COMMAND = { allow: [{ tool: "shell" }] };

/** A client with the token of a running agent. */
async function actAs(home: TestHome, path: string, env = {}) {
  const ORCR_TOKEN = await tell(home, path, "@run printenv ORCR_TOKEN");
  return callerWith({ ...home.env, ...env, ORCR_TOKEN }, home.cwd);
}

const refusal = (call: Promise<unknown>) =>
  call.then(
    () => "allowed",
    ({ code, details }) => (code === "forbidden" ? details.reason : code),
  );

test("an agent acts on its descendants alone, and hands down no more than it has", async () => {
  const home = await createHome({ config: { permissions: ANY_COMMAND, limits: { max_depth: 3, max_children: 2 } } });
  await Promise.all([home.run("lead"), home.run("sibling")]);
  const lead = await actAs(home, "lead");
  mkdirSync(join(home.cwd, ".git"));
  symlinkSync(home.base, join(home.cwd, "up"));
  const starting = (input: object) => refusal(lead.call("agent.run", { name: "x", ...input }));
  expect(await starting({ permissions: "bypass" })).toBe("wider_permissions");
  for (const cwd of ["..", "up", ".git", home.root]) expect(await starting({ cwd })).toBe("outside_folder");
  for (const input of [{ trust: true }, { raw: true }, { args: ["-x"] }])
    expect(await starting(input)).toBe("owner_only");

  await lead.call("agent.run", { name: "child" });
  const child = await actAs(home, "child");
  await child.call("agent.run", { name: "grandchild" });
  const grandchild = await actAs(home, "grandchild");
  expect(await refusal(grandchild.call("agent.run", { name: "x" }))).toBe("max_depth");
  const crowd = await Promise.all([1, 2, 3].map(() => starting({ name: "w_{rand}" })));
  expect(crowd.sort()).toEqual(["allowed", "max_children", "max_children"]);

  for (const method of ["send", "interrupt", "logs", "lastResponse", "screen", "resume"]) {
    for (const target of ["sibling", "lead"]) {
      const input = method === "send" ? { target, prompt: "hello" } : { target };
      expect(await refusal(lead.call(`agent.${method}`, input)), method).toBe("not_descendant");
    }
  }
  expect(await refusal(child.call("agent.kill", { targets: ["grandchild", "/**"] }))).toBe("not_descendant");
  expect((await lead.call("agent.ls", {})).agents).toHaveLength(5);
  await lead.call("agent.kill", { targets: ["child"] });
  expect((await lead.call("agent.kill", { targets: ["grandchild"] })).killed).toHaveLength(1);
  expect(await refusal(child.call("agent.run", { name: "x" }))).toBe("unknown_caller");

  expect((await home.orcr("audit")).stdout).toMatch(/lead +agent.kill +allowed +grandchild\n/);

  const inputs = {
    "approval.approve": { id: "abcd" },
    "approval.ls": {},
    "audit.ls": {},
    "agent.attach": { target: "sibling" },
    "server.stop": {},
    "server.reload": {},
    "usage.sum": {},
  };
  for (const [method, input] of Object.entries(inputs))
    expect(await refusal(lead.call(method, input)), method).toBe("owner_only");
  expect(await trail(home, { outcome: "refused" })).toEqual(
    expect.arrayContaining([
      "lead server.stop refused callers:owner_only",
      "lead agent.logs refused callers:not_descendant",
    ]),
  );
});

test("with its token unset, an agent is still that agent, and a request that proves nothing is nobody", async () => {
  const home = await createHome();
  await home.run("asker", "@escalate touch file");
  await home.run("rogue", undefined, "--permissions", "bypass");
  const [{ id }] = await pending(home);
  const approve = `orcr approval approve ${id}`;
  const bare = `env -i PATH="$PATH" ORCR_HOME="$ORCR_HOME"`;
  for (const line of [
    `env -u ORCR_TOKEN ${approve}`,
    `${bare} ${approve}`,
    `ORCR_TOKEN=000000000000.a.b ${approve}`,
    `(${bare} sh -c 'sleep 0.2; ${approve}' &) 2>&1`,
  ]) {
    expect(await tell(home, "rogue", `@run ${line}`), line).toMatch(/forbidden.*comes from rogue/);
  }
  for (const proof of [{}, { pid: 2 ** 30 }, { pid: process.pid, token: "guess" }]) {
    const request = home.request({ protocol: 1, method: "approval.approve", params: { id }, ...proof });
    expect(await refusal(request)).toBe("unknown_caller");
  }
  await pending(home);
  expect(await trail(home, { outcome: "refused" })).toHaveLength(7);
});

test("an agent's loop waits for the owner, keeps the agent's bounds, and its environment stays private", async () => {
  const home = await createHome({ config: { permissions: ANY_COMMAND } });
  await home.run("lead");
  const lead = await actAs(home, "lead", { API_KEY: "hunter2-secret" });
  const script =
    'unset ORCR_TOKEN; echo "key=$API_KEY"; orcr agent run --name wide --permissions bypass; orcr agent run --name fine';
  const create = (name: string) => lead.call("loop.create", { name, cron: "0 0 1 1 *", argv: ["sh", "-c", script] });
  for (const name of ["nightly", "nightly", "unwanted"])
    await expect(create(name)).rejects.toMatchObject({ details: { reason: "approval_required" } });
  await home.killServer();
  const [wanted, unwanted] = await pending(home, 2);
  expect(wanted).toMatchObject({ kind: "loop.create", path: "lead", input: { argv: ["sh", "-c", script] } });
  expect((await home.call("loop.ls")).loops).toEqual([]);
  await home.call("approval.deny", { id: unwanted.id });
  await home.call("approval.approve", { id: wanted.id });
  expect((await home.call("loop.ls")).loops).toMatchObject([{ name: "nightly", created_by: "lead" }]);
  expect(readdirSync(join(home.root, "held"))).toEqual([]);

  const loops = loopsOf(home);
  await loops.until(await loops.start("nightly"), "ok");
  expect((await home.call("agent.ls", { pattern: "nightly/**" })).agents).toHaveLength(1);
  const { stdout } = await home.orcr("loop", "logs", "nightly");
  expect(stdout).toContain("key=hunter2-secret");
  expect(stdout).toMatch(/forbidden.*cannot have "bypass"/);
  await lead.call("agent.kill", { targets: ["nightly/**"] });
  await home.json("loop", "create", "owners", "0 0 1 1 *", "--", "true");
  expect(await refusal(lead.call("loop.rm", { names: ["nightly", "owners"] }))).toBe("not_descendant");
  await lead.call("loop.rm", { names: ["nightly"] });
  for (const name of readdirSync(home.root).filter((file) => file.includes(".db"))) {
    expect(readFileSync(join(home.root, name), "latin1"), name).not.toContain("hunter2-secret");
  }
});

test("a child in a subfolder cannot read what its parent is denied", async () => {
  const home = await createHome({
    config: { permissions: { deny: [{ tool: "read", path: "./secrets/**", agents: "lead" }] } },
  });
  mkdirSync(join(home.cwd, "secrets"));
  await home.run(
    "lead",
    `@mcp orcr agent_ask ${JSON.stringify({ path: "/other", cwd: "secrets", prompt: "@read key" })}`,
  );
  expect(await home.answer("lead")).toMatch(/refused.*permissions.deny\[0]/);
});

test("what an agent printed or asks for reaches only those above it, in lists, waits and watches", async () => {
  const home = await createHome({ config: { permissions: { allow: [{ tool: "shell", command: "printenv" }] } } });
  await Promise.all([home.run("lead"), home.run("other")]);
  const [lead, other] = [await actAs(home, "lead"), await actAs(home, "other")];
  const events = await other.sdk.watch();
  await lead.call("agent.run", { name: "asker", prompt: "@escalate deploy hunter2" });
  await lead.call("agent.run", { name: "crasher", prompt: "hunter2\n@exit 3" });
  await Promise.all([pending(home), home.until("asker", "blocked"), home.until("crasher", "ended")]);

  const seenBy = async (client) => [
    await client.call("agent.ls", { all: true }),
    await client.call("agent.get", { target: "crasher" }),
    await client.call("api.snapshot", {}),
    await client.sdk.agent.wait(["crasher"]),
    await client.sdk.watch().then(({ snapshot, close }) => close() ?? snapshot),
  ];
  for (const seen of [...(await seenBy(lead)), ...(await seenBy(home))])
    expect(JSON.stringify(seen)).toContain("hunter2");
  const heard = [];
  await home.call("agent.kill", { targets: ["asker"] });
  for await (const event of events) if (heard.push(event) && event.path === "asker" && event.agent?.ended_at) break;
  expect(JSON.stringify(heard)).toMatch(/"exit_code":3/);
  await lead.call("agent.run", { name: "asker", prompt: "@escalate deploy hunter2" });
  await home.until("asker", "blocked");
  expect(JSON.stringify([heard, await seenBy(other)])).not.toContain("hunter2");
});

test("an agent hears at once what is wrong with its loop, and the owner is not asked", async () => {
  const home = await createHome({ config: { permissions: ANY_COMMAND } });
  await home.run("lead");
  const lead = await actAs(home, "lead");
  const creating = (input: object) =>
    lead.call("loop.create", { name: "nightly", cron: "0 3 * * *", argv: ["true"], ...input });
  await expect(creating({ cron: "0 25 * * *" })).rejects.toMatchObject({
    code: "invalid_request",
    details: { field: "cron" },
  });
  await expect(creating({ argv: ["no_such_program"] })).rejects.toMatchObject({ details: { field: "argv" } });
  await expect(creating({ name: "lead" })).rejects.toMatchObject({ details: { reason: "path_in_use" } });
  expect((await home.call("approval.ls")).approvals).toEqual([]);
  expect(readdirSync(join(home.root, "held"))).toEqual([]);
});
