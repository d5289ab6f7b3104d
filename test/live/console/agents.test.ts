import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pending, tell } from "../../orcr/support/governance.js";
import { createHome } from "../../orcr/support/home.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";
import { newPage, soon } from "./browser.js";

test("requests from Claude Code and Codex show the agent, its folder and a link's real target", async () => {
  const model = await startModel();
  onTestFinished(() => model.close());
  const folders = (cwd) => ["web", "api"].map((name) => join(realpathSync(cwd), name));
  const home = await createHome({
    config: { permissions: { allow: [{ tool: "shell", command: "touch" }] } },
    env: ({ base, cwd }) => scratchHome(base, model, { trusted: folders(cwd) }),
  });
  const [web, api] = folders(home.cwd);
  for (const folder of [web, api]) mkdirSync(join(folder, "build"), { recursive: true });
  symlinkSync(api, join(web, "notes"));
  await home.run("front", "@escalate rm -r build", "-a", "claude", "--cwd", web);
  await pending(home);
  await home.run("back", "@escalate rm -r build", "-a", "codex", "--cwd", api);
  await pending(home, 2);

  const page = await newPage();
  await page.goto((await home.json("console")).url);
  await page.getByRole("link", { name: "Inbox" }).click();
  const texts = (selector) => () => page.locator(selector).allTextContents();
  const button = (name) => page.getByRole("button", { name });
  await soon(texts(".row")).toEqual([
    expect.stringContaining(`rm -r buildFolder ${web}front`),
    expect.stringContaining(`rm -r buildFolder ${api}back`),
  ]);
  await soon(texts(".asker dd")).toEqual([expect.stringMatching(/^front /), web]);
  await page.getByLabel("Comment").fill("Keep the build");
  await button("Reject").click();
  expect(await home.answer("front")).toContain("Keep the build");

  await home.call("agent.send", { target: "front", prompt: `@write ${join(web, "notes/plan.txt")} text` });
  const target = join(api, "plan.txt");
  await page.locator(".row", { hasText: `Real target ${target}` }).click();
  await soon(texts(".asker dd")).toEqual([expect.stringMatching(/^front /), web, target]);
  await button("Reject").click();
  await home.answer("front");

  // A command that a rule allowed never had a request.
  await tell(home, "front", "@run touch quietly");
  await page.getByRole("link", { name: "Audit" }).click();
  await page.locator("tr", { hasText: /Allowed.*front.*touch quietly/ }).waitFor();
});
