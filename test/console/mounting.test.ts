import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import express from "express";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { codeBlocks, root, runExample } from "../support/docs.js";
import { listen, openSite, user } from "./site.js";

test.each([undefined, "/", "/a/b", "/a/b/"])(
  "serves its pages under the basePath %s, and nothing else",
  async (basePath) => {
    const { handler } = await openSite({ basePath, authenticate: () => user("manager") });
    const base = basePath?.replace(/\/$/, "") ?? "";
    const statusAt = async (path) => (await handler(new Request(`http://localhost${path}`))).status;
    for (const path of ["", "/", "/approvals/x", "/audit", "/catalogue", "/api/export"]) {
      expect(await statusAt(base + path), path).toBe(200);
    }
    for (const path of ["/x/y/api/session", `${base}/nope`, "/a/bc"]) {
      expect(await statusAt(path), path).toBe(404);
    }
  },
);

test("an unknown procedure is not found", async () => {
  expect((await (await openSite()).post("approvals/nope")).status).toBe(404);
});

test("a title stays text", async () => {
  const { send } = await openSite({ title: "</title><b>" });
  expect(await (await send("/")).text()).toContain("<title>&#60;/title&#62;&#60;b&#62;</title>");
});

test.each([
  ["node:http", (listener) => (request, response) => listener(Object.assign(request, { user: "manager" }), response)],
  [
    "Express, behind its body parser and a session",
    (listener) =>
      express()
        .use(express.json(), (request, _response, next) => Object.assign(request, { user: "manager" }) && next())
        .use("/console", listener),
  ],
])("mounts in %s", async (_, mount) => {
  const { handler, ask, statusOf } = await openSite({ authenticate: (_request, incoming) => user(incoming.user) });
  const origin = await listen(mount(handler.listener));
  const id = await ask();
  expect((await fetch(`${origin}/console`)).headers.get("content-type")).toContain("text/html");
  const response = await fetch(`${origin}/console/api/approvals/decide`, {
    method: "POST",
    headers: { "content-type": "application/json", origin },
    body: JSON.stringify({ json: { id, status: "approved" } }),
  });
  expect([response.status, await statusOf(id)]).toEqual([200, "approved"]);
  expect(await (await fetch(`${origin}/console/api/export`)).text()).toContain(id);
});

test("mounts in Hono", async () => {
  const { handler } = await openSite();
  const app = new Hono().all("/console/*", (c) => handler(c.req.raw));
  for (const path of ["/console", "/console/api/export"]) {
    expect((await app.request(path, { headers: { cookie: "user=manager" } })).status, path).toBe(200);
  }
});

test.each(["esm", "cjs"])("a server bundled as %s serves the page far from node_modules", async (format) => {
  const folder = mkdtempSync(join(tmpdir(), "console-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = `
    import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
    import { createConsole } from "orpc-agent/console";
    const runtime = createAgentRuntime({ registry: createCapabilityRegistry({}) });
    const handler = createConsole(runtime, { authenticate: () => ({ id: "a", kind: "user" }), authorize: () => true });
    handler(new Request("http://localhost/")).then((page) => page.text()).then((text) => process.stdout.write(text));`;
  const outfile = join(folder, format === "esm" ? "server.mjs" : "server.cjs");
  await build({ stdin: { contents, resolveDir: root }, bundle: true, minify: true, platform: "node", format, outfile });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile], { cwd: folder });
  const { send } = await openSite();
  const withoutOwn = (html) => html.replace(/ nonce="[^"]+"/, "").replace(/<body data-base="[^"]*"/, "");
  expect(withoutOwn(stdout)).toBe(withoutOwn(await (await send("/")).text()));
});

test("the documented example compiles and runs", async () => {
  const check = `
    createConsole(runtime, { authenticate: () => null, authorize });
    createConsole(runtime, { authenticate: () => null, authorize: (_, action) => action === "audit.view" });
    createConsole(runtime, {
      authenticate: () => null,
      // @ts-expect-error: an audit event has no risk
      authorize: (_, action, record) => action === "audit.view" && record.risk === "low",
    });
    const actor = { id: "customer_1", kind: "user" } as const;
    await runtime.invoke("refund", undefined, { actor, context: {} });
    sessions.set("session=1", { id: "manager", kind: "user", attributes: { role: "manager" } });
    const answer = await site(new Request("http://localhost/console/api/approvals/list", {
      method: "POST", body: '{"json":{}}', headers: { cookie: "session=1", "content-type": "application/json" },
    }));
    console.log(answer.status, (await answer.text()).includes("customer_1"));
    server.close();
    await store.close();`;
  const [example, byRecord, ...extras] = codeBlocks("docs/console.md");
  const code = `${example}${byRecord}${extras.join("")}${check}`.replace("listen(3000", "listen(0");
  expect(await runExample(code)).toBe("200 true\n");
});
