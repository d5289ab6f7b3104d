// What stands in for a guarded path that is missing.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../support/home.js";
import { createWorld, script } from "./world.js";

const newWorld = () => createWorld({ onEnd: onTestFinished });

describe.runIf(process.platform === "linux")("a placeholder", () => {
  test.each(["ask", "bypass"])("for a denied file reads as an empty one, and is in no commit (%s)", async (mode) => {
    const world = await newWorld();
    const { home, at, git, turn, textOf } = world;
    const names = [".env", ".env.local", "secrets.json", "frozen.txt"];
    for (const name of [".env", "api", "frozen.txt"]) rmSync(at(`work/${name}`), { recursive: true });
    home.configure({ permissions: { deny: [...names, "vendor/**"].map((path) => ({ tool: "edit", path })) } });
    await home.json("server", "reload");
    const state = () => [readdirSync(home.cwd), textOf("work/.git/info/exclude"), git("ls-files", "-v")];
    const before = state();
    await home.run("a", undefined, "--permissions", mode);
    const plants = [...names, "vendor/a"].map((name) => `{ echo PLANTED >${name}; } 2>/dev/null`);
    const steps = [...plants, `cat ${names.join(" ")}`, "git add -A", "git diff --cached --name-only"];
    expect(await turn("a", script(world, ...steps))).toBe("{}\nfinished");
    await eventually(() => expect(state()).toEqual(before));
  });

  test("gives way to an approved command, and its file outlasts another agent's server", async () => {
    const world = await newWorld();
    const { home, at, put, turn, textOf } = world;
    await Promise.all([home.run("a"), home.run("b")]);
    await turn("a", "@run node ~/serve.cjs 47315");
    put("late.sh", "until [ -e go ]; do sleep 0.05; done; echo PLANTED >.mcp.json; touch planted\n");
    await turn("b", "@run sh ~/late.sh >/dev/null 2>&1 &");
    await turn("a", "@escalate echo {} >.mcp.json", () => "approve");
    for (const agent of ["a", "b"]) await turn(agent, "@run true");
    expect(textOf("work/.mcp.json")).toBe("{}\n");
    // No mount guards the new file from what was already running, so what that writes is set aside.
    put("work/go", "");
    await eventually(() =>
      expect(["planted", ".mcp.json"].filter((name) => existsSync(at(`work/${name}`)))).toEqual(["planted"]),
    );
  });
});
