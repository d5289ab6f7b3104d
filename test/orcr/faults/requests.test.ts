import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createHome } from "../support/home.js";

const METHODS = {
  "agent.send": ["target", "prompt"],
  "agent.ls": ["pattern", "limit", "all"],
  "agent.logs": ["target", "tail", "turn"],
  "agent.wait": ["targets", "timeout"],
  "approval.show": ["id"],
  "audit.ls": ["pattern", "since", "limit"],
  "events.watch": ["pattern", "since"],
  "loop.logs": ["name", "run", "tail"],
  "usage.sum": ["pattern", "since"],
  prune: ["olderThan", "dryRun"],
  constructor: ["__proto__"],
};
const value = fc.oneof(
  fc.constantFrom(
    "a",
    "a",
    "**",
    "/",
    "",
    "1ms",
    "36500d",
    "\0\0\0\0",
    "\ud800abc",
    "0123abcd",
    "[",
    ["a"],
    0,
    2 ** 53 - 1,
    true,
  ),
  fc.jsonValue({ maxDepth: 2 }),
);
const request = fc
  .constantFrom(...Object.entries(METHODS))
  .chain(([method, keys]) =>
    fc.record({ method: fc.constant(method), params: fc.dictionary(fc.constantFrom(...keys), value) }),
  );

test("every generated or mangled request gets one answer, and none is a fault of the server", async () => {
  const home = await createHome();
  await home.json("agent", "ask", "--name", "a", "-p", "hello");
  const frames = fc
    .sample(request, { seed: 4, numRuns: 1500 })
    .map((body, id) => JSON.stringify({ protocol: 1, id, pid: process.pid, ...body }));
  const nested = `{"protocol":1,"id":0,"method":"agent.ls","params":${"[".repeat(1e5)}${"]".repeat(1e5)}}`;
  const lines = [
    ...frames,
    ...frames.slice(0, 200).map((frame, index) => frame.slice(0, 1 + (index % frame.length))),
    nested,
  ];

  const socket = connect(join(home.root, "orcr.sock"));
  const answers = [];
  const reader = createInterface(socket).on("line", (line) => answers.push(JSON.parse(line)));
  socket.end(`${lines.join("\n")}\n`);
  await once(reader, "close");
  expect(answers.filter((frame) => "ok" in frame)).toHaveLength(lines.length);
  expect(answers.filter(({ error }) => error?.code === "server_error").map(({ id }) => lines[id])).toEqual([]);
  expect(answers.filter(({ ok }) => ok).length).toBeGreaterThan(50);
});
