import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { createInMemoryApprovalCoordinator, definePolicy, requireApproval } from "orpc-agent";
import { createSlackNotifier, createWebhookNotifier } from "orpc-agent/notify";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { codeBlocks, runExample } from "../support/docs.js";
import { deferred, gated, manager, problemsOf, requester, setUp } from "../support/runtime.js";

const secretOf = (letter) => `whsec_${btoa(letter.repeat(32))}`;
const secret = secretOf("a");
const consoleUrl = "https://shop.example/console/";

/** A server that gives the listed answers, and then 200. */
async function receiver(...answers) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ headers: request.headers, body: await text(request) });
    response.writeHead(...(answers.shift() ?? [200])).end("ok");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { posts, url: `http://127.0.0.1:${server.address().port}/services/SECRET_PATH` };
}

function notifying(notify, { approvals, ...options } = {}) {
  const t = setUp({ meta: gated, approvals: { notify, ...approvals }, ...options });
  onTestFinished(() => t.runtime.close());
  /** Moves the clock on, and sends what is then due. */
  const after = async (ms) => {
    await t.runtime.flush();
    t.clock.advance(ms);
    await t.runtime.flush();
  };
  return { ...t, after };
}

test("a webhook verifies with the official library under either secret, and holds only what may be seen", async () => {
  const { url, posts } = await receiver();
  const redact = { approvalInput: ({ card, ...rest }) => rest };
  const notifier = createWebhookNotifier({ url, secret: [`${secret}\n`, secretOf("b")], consoleUrl });
  const t = notifying([notifier], { meta: { ...gated, redact } });
  const actor = { ...requester, tenant: "north", attributes: { token: "hidden" } };
  const { id } = await t.request({ amount: 10n, note: "é😀", card: "hidden" }, { actor });
  await t.request({ note: "x".repeat(20_000) });
  await t.after(60_000);

  const [first, large] = posts.toSorted((a, b) => b.body.includes(id) - a.body.includes(id));
  expect(posts).toHaveLength(2);
  expect(first.body).not.toContain("hidden");
  for (const key of [secret, secretOf("b")]) {
    expect(new Webhook(key).verify(first.body, first.headers)).toMatchObject({
      type: "approval.requested",
      data: { id, actor: { tenant: "north" }, input: { amount: "10" }, url: `${consoleUrl}approvals/${id}` },
    });
  }
  expect(() => new Webhook(secretOf("c")).verify(first.body, first.headers)).toThrow();
  expect(JSON.parse(large.body).data.inputOmitted).toBe(true);
});

test("only the notifier that failed is tried again, with back-off, under one id, and is reported once", async () => {
  const { url, posts } = await receiver([500], [302, { location: "/elsewhere" }], [429, { "retry-after": "30" }]);
  const other = vi.fn();
  const t = notifying([createWebhookNotifier({ url, secret }), other]);
  await t.request(1);
  const counts = [];
  for (const ms of [999, 1, 1999, 1, 29_999, 1, 120_000]) await t.after(ms).then(() => counts.push(posts.length));
  expect(counts).toEqual([1, 2, 2, 3, 3, 4, 4]);
  expect(new Set(posts.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
  expect(other).toHaveBeenCalledOnce();
  expect(t.reported.map(({ cause }) => cause.message)).toEqual([expect.stringMatching(/^[\d.:]+ answered .* 500$/)]);
});

test("what one runtime began to send, another sends once its claim lapses, even if it was decided since", async () => {
  const coordinator = createInMemoryApprovalCoordinator();
  const gate = deferred();
  const stuck = vi.fn(() => gate.promise);
  const first = notifying([stuck], { approvals: { coordinator } });
  const { id } = await first.request(1);
  await vi.waitUntil(() => stuck.mock.calls.length > 0);
  await first.approve(id);
  expect((await first.resume(id)).status).toBe("completed");

  const heard = vi.fn();
  const second = notifying([heard], { approvals: { coordinator } });
  await second.after(14_999);
  expect(heard).not.toHaveBeenCalled();
  await second.after(1);
  gate.resolve();
  expect(heard.mock.calls.map(([record]) => [record.id, record.status])).toEqual([[id, "consumed"]]);
});

test("nothing more is sent once a request is cancelled or has expired", async () => {
  const down = vi.fn(() => Promise.reject(new Error("down")));
  const t = notifying([down]);
  const [cancelled, approved] = [await t.request(1), await t.request(2), await t.request(3)];
  await t.runtime.flush();
  await t.runtime.approvals.cancel(cancelled.id);
  await t.approve(approved.id);
  await t.resume(approved.id);
  await t.after(900_000);
  await t.after(900_000);
  expect(down).toHaveBeenCalledTimes(3);
});

test("approvers hear only of what is theirs to decide", async () => {
  const heard = [];
  const notify = [({ input }) => heard.push(input)];
  const ask = ({ input }) => requireApproval({ reason: "x", by: input === "own" ? "requester" : undefined });
  const t = notifying(notify, { meta: { approval: { by: "requester" } }, policies: [definePolicy("ask", ask)] });
  const ids = [await t.request("own"), await t.request("declined"), await t.request("both")].map(({ id }) => id);
  await t.after(1000);
  expect(heard).toEqual([]);
  for (const [index, status] of ["approved", "rejected", "approved"].entries()) {
    await t.runtime.approvals.decide(ids[index], { status, approver: requester });
  }
  await t.after(1000);
  expect(heard).toEqual(["both"]);

  const handler = ({ input }) => (input === "inline" ? { status: "approved", approver: manager } : undefined);
  const inline = notifying(notify, { approvals: { handler } });
  for (const input of ["inline", "left", "left"]) await inline.invoke(input);
  await inline.after(1000);
  expect(heard).toEqual(["both", "left"]);
});

test("a notifier that hangs holds up no run", async () => {
  const gate = deferred();
  const t = notifying([() => gate.promise], { approvals: { run: { context: () => ({}), concurrency: 1 } } });
  await t.approved(1);
  await vi.waitUntil(() => t.runs.length > 0, 5000);
  gate.resolve();
  expect(t.runs).toEqual([1]);
});

test("in Slack a model's text is plain text within Slack's limits, and the only link is the console's", async () => {
  const { url, posts } = await receiver();
  const policies = [definePolicy("ask", ({ input }) => requireApproval({ reason: `Because ${input.note}` }))];
  const t = notifying([createSlackNotifier({ url, consoleUrl })], { policies });
  const part = fc.constantFrom(
    "<!channel>",
    "<@U1>",
    "<https://x.example|y>",
    "*b*",
    "&",
    "\nFor: boss",
    "\u202e",
    "😀",
  );
  const notes = fc.array(part, { minLength: 1, maxLength: 900, size: "max" }).map((parts) => parts.join(""));
  for (const note of ["<!here>", ...fc.sample(notes, { seed: 3, numRuns: 15 })]) {
    const { id } = await t.request({ note }, { actor: { ...requester, displayName: note } });
    await t.runtime.flush();
    const { text: fallback, blocks } = JSON.parse(posts.pop().body);
    expect([fallback, blocks.pop().text.text]).toEqual([
      "op needs approval",
      `<${consoleUrl}approvals/${id}|Open the request>`,
    ]);
    for (const { text } of blocks) {
      expect([text.type, text.emoji, text.text.length <= 3000, text.text.isWellFormed()]).toEqual([
        "plain_text",
        false,
        true,
        true,
      ]);
      expect(text.text).not.toMatch(/[<>\u202e]|&(?!amp;|lt;|gt;)|^For: boss/m);
    }
    if (note === "<!here>") expect(blocks.at(-1).text.text).toBe('Input: {\n  "note": "&lt;!here&gt;"\n}');
  }
});

test("bad options are refused at start-up, without repeating a secret", () => {
  const problems = problemsOf(() => createWebhookNotifier({ url: "hooks.example/SECRET", secret: "SECRET" }));
  expect(problems).toEqual([expect.stringContaining("url must be"), expect.stringContaining("openssl rand")]);
  expect(problems.join()).not.toContain("SECRET");
  expect(problemsOf(() => createSlackNotifier({ url: undefined }))).toEqual(["url is required"]);
});

test("the documented example runs", async () => {
  const env = { ...process.env, SLACK_WEBHOOK_URL: (await receiver()).url, WEBHOOK_SECRET: secret };
  expect(await runExample(codeBlocks("docs/notifications.md")[0], { env })).toBe("");
});
