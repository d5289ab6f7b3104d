// What every real program must do with an answer, with tokens, and with a user who has rebound Enter.
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { followScript } from "../support/model-server.mjs";
import { prepare } from "./prepare.js";

/** `rebind({ env, cwd })` makes Enter a new line, and Escape no interrupt, as that program's users would. */
export function answerCases(name, rebind) {
  test("with Enter and Escape rebound, prompts arrive, tokens count as they are spent, and nothing said is lost", async () => {
    const { start, model, env, cwd } = await setUp(name, prepare);
    rebind({ env, cwd });
    const agent = await start({ permissions: "bypass" });
    const long = `one\n\ttwo\n${"three ".repeat(300)}four`;
    for (const prompt of ["hello", long]) expect((await agent.ask(prompt)).text).toBe(`mock: ${prompt}`);

    model.respond = ({ results, tools }) =>
      results.length === 0 ? { text: "I will look.", call: tools.run("echo"), tokens: 700 } : { text: "Found it." };
    expect(await agent.ask("look")).toMatchObject({ text: "Found it.", usage: [{ input: 800, output: 20 }] });
    expect(agent.all("remark")).toEqual([{ type: "remark", text: "I will look." }]);

    model.respond = followScript;
    await agent.send("@run echo\n@hang");
    await eventually(() =>
      expect(model.requests.at(-1)).toMatchObject({
        prompt: expect.stringContaining("@hang"),
        results: [expect.any(String)],
      }),
    );
    await eventually(() => expect(agent.usage()).toMatchObject([{ input: 100, output: 10 }]));
    await agent.session.interrupt();
    expect(await agent.next("turn_closed")).toMatchObject({ outcome: "interrupted", usage: [{ input: 100 }] });

    // The request has finished, although the command that it asked for never does.
    await agent.send("@run sleep 600");
    await eventually(() => expect(agent.usage()).toMatchObject([{ input: 100, output: 10 }]));
    await agent.session.interrupt();
    expect(await agent.next("turn_closed")).toMatchObject({ outcome: "interrupted", usage: [{ input: 100 }] });

    model.respond = () => ({ text: " " });
    expect((await agent.ask("say nothing")).outcome).toBe("unanswered");
  });
}
