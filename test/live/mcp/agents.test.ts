import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as core from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createBank } from "../../adapters/support/bank.js";
import { listen } from "../../adapters/support/mcp.js";
import { alice, capability, PNG } from "../../adapters/support/office.mjs";
import { startShop } from "../../adapters/support/serve.js";
import { runtimeOf } from "../../adapters/support/tool.js";
import { codeBlocks, root } from "../../support/docs.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

// Unless told to wait, each program starts its turn without a server that takes more than a second or two to connect.
const CLAUDE = `CLAUDE_CODE_MCP_STARTUP_WAIT_MS=100000 MCP_TIMEOUT=100000 \\
  claude -p --allowedTools mcp__shop --permission-mode manual -- "Refund my order."`;
const CODEX = `codex exec --skip-git-repo-check -c mcp_servers.shop.required=true -c mcp_servers.shop.startup_timeout_sec=100 \\
  -c 'mcp_servers.shop.default_tools_approval_mode="approve"' "Refund my order."`;

/** Runs shell lines in a scratch home, with a model that makes each move in turn. Gives the tool results that it saw. */
async function converse(lines, moves) {
  const model = await startModel();
  const home = realpathSync(mkdtempSync(join(tmpdir(), "mcp-home-")));
  onTestFinished(() => model.close().then(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 })));
  const parsed = (results) => results.map((text) => JSON.parse(/\{.*\}/.exec(text)[0]));
  model.respond = async ({ results, tools }) => {
    const move = await moves[results.length]?.(parsed(results));
    return move ? { call: tools.mcp("shop", ...move) } : { text: "Done." };
  };
  const env = scratchHome(home, model, { trusted: [home] });
  const running = promisify(execFile)("bash", ["-ec", lines.join("\n")], { cwd: home, env, timeout: 150_000 });
  running.child.stdin.end();
  expect((await running).stdout).toContain("Done.");
  const [offered, sent] = [0, -1].map((index) => JSON.stringify(model.requests.at(index).body));
  return { offered, sent, results: parsed(model.requests.at(-1).results) };
}

test.each([
  ["Claude Code", /^ +(claude mcp add .*)$/m, CLAUDE],
  ["Codex", /^ +(export SHOP_TOKEN=.*)\n +(codex mcp add .*)$/m, CODEX],
])("%s, connected as npm run serve says, calls a tool, waits for approval and resumes", async (name, setUp, run) => {
  const { printed, approve } = await startShop();
  const resume = ([, { approvalId }]) => ["approvals_resume", { approvalId }];
  const { offered, results } = await converse(
    [...(await printed(setUp)), run],
    [
      () => ["orders_get", { orderId: "order_1001" }],
      () => ["orders_refund", { orderId: "order_1001", amount: 400, reason: "Broken" }],
      resume,
      (seen) => approve().then(() => resume(seen)),
    ],
  );
  if (name === "Claude Code") {
    const listed = new Set(offered.match(/(?<=mcp__shop__)\w+/g));
    expect(listed).toEqual(new Set(["orders_list", "orders_get", "orders_refund", "approvals_resume"]));
  }
  expect(results).toMatchObject([
    { status: "ok", data: { cardEnding: "4242", refunded: 0 } },
    { status: "approval-required" },
    { status: "error", error: { code: "APPROVAL_PENDING" } },
    { status: "ok", data: { refunded: 400 } },
  ]);
});

test("Claude Code, connected over stdio as the docs say, calls a tool", async () => {
  const add = codeBlocks("docs/mcp.md", "sh")[0].replaceAll("$PWD", root);
  const { results } = await converse([add, CLAUDE], [() => ["orders_list", {}]]);
  expect(results).toMatchObject([{ status: "ok", data: [{ id: "order_1001" }, { id: "order_1002" }] }]);
});

test.each([
  [
    "Claude Code",
    "claude mcp add --transport http shop",
    CLAUDE,
    /"type":"image".{0,80}iVBOR|iVBOR.{0,200}"type":"image"/,
  ],
  ["Codex", "codex mcp add shop --url", CODEX, /"image_url":"data:image\/png;base64,iVBOR/],
])("%s takes an awkward schema, and shows its model a returned image as an image", async (_, add, run, image) => {
  const chart = capability()
    .input(
      z.object({
        "page[size]": z.number(),
        phone: z.string().regex(/^\d{3}-\d{4}$/),
        at: z.tuple([z.number(), z.number()]),
        logo: z.file().optional(),
      }),
    )
    .handler(({ input }) => ({ size: input["page[size]"], image: new Blob([PNG], { type: "image/png" }) }));
  const url = await listen(createMCPServer(runtimeOf({ chart }), { createContext: () => alice }).listener);
  const args = { page_size: 2, phone: "555-0100", at: [1, 2] };
  const { sent, results } = await converse([`${add} ${url}`, run], [() => ["chart", args]]);
  expect(results).toEqual([{ status: "ok", data: { size: 2, image: { type: "image/png", attachment: 1 } } }]);
  expect(sent.slice(sent.indexOf("iVBOR") - 200, sent.indexOf("iVBOR") + 400)).toMatch(image);
});

/** Stands for the person: Claude Code gives a form to this hook before it would show it. */
const ticked = { hookSpecificOutput: { hookEventName: "Elicitation", action: "accept", content: { confirm: true } } };
const hooks = { Elicitation: [{ hooks: [{ type: "command", command: "cat $HOME/answer.json" }] }] };
const WITH_A_PERSON = [
  `echo '${JSON.stringify(ticked)}' > answer.json`,
  CLAUDE.replace("claude -p", () => `claude -p --settings '${JSON.stringify({ hooks })}'`),
].join("\n");

test.each([
  ["Claude Code runs a call that its user confirms", "claude mcp add --transport http shop", WITH_A_PERSON, ["send 5"]],
  ["Claude Code, with nobody there, confirms nothing", "claude mcp add --transport http shop", CLAUDE, []],
  ["Codex, with nobody there, confirms nothing", "codex mcp add shop --url", CODEX, []],
])("over HTTP, %s", async (_, add, run, expected) => {
  const { runtime, runs } = createBank(core);
  const url = await listen(createMCPServer(runtime, { createContext: () => alice }).listener);
  const { sent, results } = await converse([`${add} ${url}`, run], [() => ["send", { amount: 5 }]]);
  expect(runs).toEqual(expected);
  const [{ toolCallId, status }] = await runtime.approvals.list();
  expect([status, results[0].status]).toEqual(runs.length ? ["consumed", "ok"] : ["pending", "approval-required"]);
  expect(sent).toMatch(new RegExp(`"(tool_use_id|call_id)":"${toolCallId}"`));
});
