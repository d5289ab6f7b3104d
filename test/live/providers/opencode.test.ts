import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { prepare } from "./prepare.js";

providerSuite("opencode", { prepare, dialog: /Permission required/ });

test("shell mode, left on in the pane, does not take a prompt", async () => {
  const { start } = await setUp("opencode", prepare);
  const agent = await start();
  await agent.ask("hello");
  await eventually(async () => expect((await agent.session.observe()).activity).toBe("idle"));
  agent.keys("!");
  await agent.shows(/exit shell mode/);
  expect((await agent.ask("again")).text).toBe("mock: again");
});
