// Rules for hosts, against what the sandbox lists or remembers.
import { expect, onTestFinished, test } from "vitest";
import { pending, trail } from "../support/governance.js";
import { createWorld, listener } from "./world.js";

const newWorld = () => createWorld({ onEnd: onTestFinished });
const visit = (host: string, how = "tunnel") => `@run node ~/get.cjs ${how} ${host}`;

test.each(["ask", "read-only"])("under %s, a deny rule closes a listed host, however it is spelt", async (mode) => {
  const { home, listed, turn } = await newWorld();
  const named = await listener(onTestFinished);
  const network = [`localhost:${listed.port}`, `*.localhost:${named.port}`];
  const deny = [
    { tool: "network", host: `127.0.0.1:${listed.port}` },
    { tool: "fetch", host: "Bücher.localhost." },
  ];
  home.configure({ sandbox: { network }, permissions: { deny } });
  await home.json("server", "reload");
  await home.run("a", undefined, "--permissions", mode);
  for (const how of ["direct", "tunnel"]) await turn("a", visit(`localhost:${listed.port}`, how));
  const answer = await turn("a", visit(`xn--bcher-kva.localhost:${named.port}`, "proxy"));
  expect([listed.hits, named.hits]).toEqual([0, 0]);
  expect(answer).toContain("permissions.deny[1]");
  expect(await trail(home, { outcome: "refused" })).toContain("a tool.network refused permissions.deny[1]");
  expect(await turn("a", visit(`other.localhost:${named.port}`))).toBe("reached");
});

test("a deny rule closes a host that was approved, until the rule goes", async () => {
  const { home, settings, unlisted, turn } = await newWorld();
  const prompt = visit(`yes.localhost:${unlisted.port}`);
  await home.run("a");
  await turn("a", prompt, () => "approve");
  for (const [deny, hits] of [
    [[{ tool: "network" }], 1],
    [[{ tool: "network", agents: "b" }], 2],
  ]) {
    home.configure({ ...settings, permissions: { deny } });
    await home.json("server", "reload");
    await turn("a", prompt);
    expect(unlisted.hits).toBe(hits);
  }
});

test("a deny rule holds for the project's check", async () => {
  const { home, settings, listed } = await newWorld();
  const projects = { [home.cwd]: { check: `node ~/get.cjs direct localhost:${listed.port}` } };
  home.configure({ ...settings, projects, permissions: { deny: [{ tool: "network", host: "localhost" }] } });
  await home.json("server", "reload");
  await home.run("a", "@write made.txt work", "--worktree");
  await home.answer("a");
  const { stderr } = await home.orcr("worktree", "land", "a");
  expect([listed.hits, stderr]).toEqual([0, expect.stringContaining("unreachable")]);
});

test("a host that a rule allowed is asked again once the rule has gone, and a plain yes stays", async () => {
  const { home, settings, unlisted, turn } = await newWorld();
  const [saved, configured, approved] = ["saved", "configured", "approved"].map((name) =>
    visit(`${name}.localhost:${unlisted.port}`),
  );
  home.configure({ ...settings, permissions: { allow: [{ tool: "network", host: "configured.localhost" }] } });
  await home.json("server", "reload");
  await home.run("a", saved);
  const { rules } = await home.call("approval.approve", { id: (await pending(home))[0].id, always: "agent" });
  await home.answer("a");
  await turn("a", configured);
  // A process in the background keeps the sandbox from coming to rest.
  await turn("a", `@run sleep 600 >/dev/null 2>&1 &\n${approved}\n${saved}`, () => "approve");
  expect(unlisted.hits).toBe(4);

  await home.json("rule", "rm", rules[0].id);
  await turn("a", saved, () => "deny");
  home.configure(settings);
  await home.json("server", "reload");
  await turn("a", configured, () => "deny");
  expect(unlisted.hits).toBe(4);
  expect(await turn("a", approved)).toBe("reached");
});
