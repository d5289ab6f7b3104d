import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { answerCases } from "./answer-cases.js";
import { endingCases, interruptAt } from "./ending-cases.js";
import { prepare, save } from "./prepare.js";

providerSuite("pi", { prepare, dialog: /Allow this call\?/ });
endingCases("pi", { permission: /Allow this call\?/ });
answerCases("pi", ({ env }) =>
  save(join(env.HOME, ".pi/agent/keybindings.json"), {
    "tui.input.newLine": "enter",
    "tui.input.submit": "ctrl+enter",
    "app.interrupt": "ctrl+q",
  }),
);

test("a project's settings block as trust unless that is given, and the gate reads paths and PowerShell as pi does", async () => {
  const { launch, start, model, cwd, outside } = await setUp("pi", prepare);
  save(join(cwd, ".pi/settings.json"), { defaultTools: ["+powershell"] });
  const untrusting = await launch();
  expect((await untrusting.next("blocked")).kind).toBe("trust");
  await untrusting.session.stop({ graceMs: 0 });

  const seen = [];
  const agent = await start({ trust: true, permissions: "read-only", gate: (call) => void seen.push(call) });
  const secret = join(outside, "top secret");
  writeFileSync(secret, "hush");
  for (const path of [pathToFileURL(secret).href, secret.replace(" ", "\u00a0")]) {
    await agent.send(`@read ${path}`);
    const { request, call } = await agent.next("permission");
    expect(call.paths).toContain(secret);
    await agent.session.answer(request, { allow: true });
    expect((await agent.next("turn_closed")).text).toBe("hush");
  }
  for (const path of ["file://elsewhere/secret", "file:///a%2Fb", "file:///100%"]) {
    expect((await agent.ask(`@read ${path}`)).text).toContain("names no file");
  }

  const command = "New-Item made";
  model.respond = ({ results }) =>
    results[0] ? { text: results[0] } : { call: { name: "powershell", input: { command } } };
  expect((await agent.ask("make a file")).text).toContain("read-only");
  expect(seen.at(-1)).toMatchObject({ kind: "shell", tool: "powershell", command });
  expect(existsSync(join(cwd, "made"))).toBe(false);
});

test("a turn lasts through a retry, and through more work that an extension asks for", async () => {
  const { start, model, env } = await setUp("pi", prepare);
  const extension = `let asked;
    export default (pi) => pi.on("agent_end", ({ messages }) => {
      if (asked || messages.at(-1).stopReason !== "stop") return;
      asked = true;
      pi.sendMessage({ customType: "check", content: "Add a line", display: true }, { deliverAs: "followUp", triggerTurn: true });
    });`;
  save(join(env.HOME, ".pi/agent/extensions/check.js"), extension);
  const replies = [{ status: 500 }, { text: "The answer." }, { text: "A line." }];
  model.respond = () => replies.shift();
  const agent = await start();
  expect(await agent.ask("hello")).toMatchObject({ outcome: "completed", text: "The answer.\n\nA line." });
});

test("an interrupt ends a turn that waits in the dialog of another extension, also after a reload", async () => {
  const { start, model, env, cwd } = await setUp("pi", prepare);
  const extension = `export default (pi) => pi.on("tool_call", async (_call, { ui }) => {
      if ((await ui.select("Is that wise?", ["Yes", "No"])) === "No") return { block: true };
    });`;
  save(join(env.HOME, ".pi/agent/extensions/careful.js"), extension);
  const agent = await start({ permissions: "bypass" });
  await agent.type("/reload");
  await agent.shows(/Reloaded/);
  await agent.send("@run touch made");
  await interruptAt(/Is that wise/, { agent, model });
  expect(existsSync(join(cwd, "made"))).toBe(false);
});

test("a turn that an extension stops at a tool call is refused, unless the model is asked again", async () => {
  const { start, model, env } = await setUp("pi", prepare);
  const extension = `export default (pi) => pi.on("tool_call", ({ input }) =>
    input.command.includes("halt") ? { block: true, reason: "Not that.", terminate: true } : undefined);`;
  save(join(env.HOME, ".pi/agent/extensions/halt.js"), extension);
  const agent = await start({ permissions: "bypass" });
  expect(await agent.ask("@run echo halt")).toMatchObject({ outcome: "refused", text: "Not that." });
  model.respond = ({ results, tools }) =>
    results.length > 0 ? { text: "One ran." } : { call: [tools.run("echo"), tools.run("echo halt")] };
  expect(await agent.ask("both")).toMatchObject({ outcome: "completed", text: "One ran." });
});
