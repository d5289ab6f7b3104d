// How every real program's turn must end when something other than its answer ends it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { prepare } from "./prepare.js";

/** Interrupts the turn once its dialog shows. The model must not be asked again, and the next prompt must get through. */
export async function interruptAt(dialog, { agent, model }) {
  await agent.shows(dialog);
  const requests = model.requests.length;
  await agent.session.interrupt();
  expect((await agent.next("turn_closed")).outcome).toBe("interrupted");
  expect(model.requests).toHaveLength(requests);
  expect(await agent.ask("after")).toMatchObject({ outcome: "completed", text: "mock: after" });
}

/** `dialogs` has what the program shows for a `permission` and, if it has such a dialog, for a `question`. */
export function endingCases(name, dialogs) {
  test("an answer that is cut off fails with the reason and keeps its text, unless a whole one follows", async () => {
    const { start, model } = await setUp(name, prepare);
    const agent = await start();
    for (const [ending, reason] of [
      [{ cutOff: true }, /limit of tokens|output.token/],
      [{ finish: name === "claude" ? "refusal" : "content_filter" }, /content.filter|safeguards/],
    ]) {
      model.respond = () => ({ text: "The first half", ...ending });
      expect(await agent.ask("hello")).toMatchObject({
        outcome: "failed",
        text: expect.stringMatching(/^The first half/),
      });
      const detail = expect.stringMatching(reason);
      expect(await agent.next("blocked")).toMatchObject({ kind: "error", detail, takesPrompts: true });
    }
    // Only in these two is it orcr's plug-in, and not the program, that calls the turn failed.
    if (name !== "pi" && name !== "opencode") return;
    model.respond = async ({ prompt }) => {
      if (prompt === "in one word") return { text: "Whole." };
      await agent.send("in one word");
      return { text: "The first half", cutOff: true, delayMs: 500 };
    };
    expect(await agent.ask("once more")).toMatchObject({ outcome: "completed", text: "Whole." });
  });

  test("an interrupt ends a turn that waits in a dialog, and is nobody's answer to it", async () => {
    const { start, model, outside } = await setUp(name, prepare);
    const agent = await start({ sandboxed: true });
    agent.session.attend(true);
    await agent.send(`@escalate touch ${outside}/made`);
    await interruptAt(dialogs.permission, { agent, model });
    expect(agent.all("permission_closed")).toMatchObject([{ by: "program", allowed: false }]);
    expect(existsSync(join(outside, "made"))).toBe(false);
    if (dialogs.question) {
      await agent.send("@question Go on?");
      await interruptAt(dialogs.question, { agent, model });
    }
    expect(agent.all("unblocked")).toHaveLength(agent.all("blocked").length);
  });
}
