import { spawn } from "node:child_process";
import { once } from "node:events";
import { request as nodeRequest } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listen, officeServer, STDIO_SERVER } from "./support/mcp.js";
import { alice } from "./support/office.mjs";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });
const rpc = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });
const toolCall = (name, args = {}, id = 1) => rpc("tools/call", { name, arguments: args }, id);
const INITIALIZE = rpc("initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
});
const HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
  authorization: "Bearer user_1",
};

function request(body, headers = {}, url = "http://localhost/mcp") {
  const given = Object.entries({ ...HEADERS, ...headers }).filter(([, value]) => value !== undefined);
  return new Request(url, {
    method: "POST",
    headers: given,
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

const messagesOf = async (response) =>
  [...(await response.text()).matchAll(/^(?:data: )?(\{.*)$/gm)].map(([, text]) => JSON.parse(text));
const answerOf = async (response) => (await messagesOf(await response)).at(-1);
const dataOf = async (response) => (await answerOf(response)).result.structuredContent.data;

// With a stated revision a request is answered with plain JSON; with none, by the SDK's event stream.
describe.each(["2025-06-18", undefined])("over HTTP, stating the revision %s", (revision) => {
  const post = (body, headers = {}, url = undefined) =>
    request(body, { "mcp-protocol-version": revision, ...headers }, url);

  test.each([
    ["a body that is not JSON", post('{"jsonrpc":'), 400, -32700],
    ["an empty body", post(""), 400, -32700],
    ["JSON that is not JSON-RPC", post({ hello: 1 }), 400, -32600],
    ["the body null", post("null"), 400, -32600],
    ["an oversized body", post(toolCall("notes_echo", { text: "x".repeat(5000) })), 413, -32000],
    ["a form's content type", post(toolCall("whoami"), { "content-type": "text/plain" }), 415, -32000],
    ["no credential", post(INITIALIZE, { authorization: undefined }), 401, -32600],
    ["an unknown credential", post(toolCall("whoami"), { authorization: "Bearer nobody" }), 401, -32600],
    ["another site's Host", post(toolCall("whoami"), { host: "rebound.example" }), 403, -32000],
    ["another site's URL", post(toolCall("whoami"), {}, "http://rebound.example/mcp"), 403, -32000],
    ["another site's Origin", post(toolCall("whoami"), { origin: "https://page.example" }), 403, -32000],
    ["a sandboxed page's Origin", post(toolCall("whoami"), { origin: "null" }), 403, -32000],
    ["a GET", new Request("http://localhost/mcp", { headers: HEADERS }), 405, -32000],
    ["an unknown method", post(rpc("resources/list")), 200, -32601],
    ["arguments that are no object", post(toolCall("whoami", [1])), 200, -32602],
  ])("%s gets the protocol's error, and the server goes on", async (_, bad, status, code) => {
    const { mcp, events } = officeServer({ maxMessageBytes: 4096 });
    const response = await mcp.fetch(bad);
    expect([response.status, (await answerOf(response)).error.code]).toEqual([status, code]);
    if (status === 401) expect(response.headers.get("www-authenticate")).toMatch(/^Bearer/);
    expect(events).toEqual([]);
    expect((await dataOf(mcp.fetch(post(toolCall("whoami"))))).id).toBe("user_1");
  });

  test.each([true, false])("the listener answers an oversized body (length stated: %s)", async (isStated) => {
    const url = await listen(officeServer({ maxMessageBytes: 4096 }).mcp.listener);
    const body = JSON.stringify(toolCall("notes_echo", { text: "x".repeat(20_000) }));
    const sending = nodeRequest(url, {
      method: "POST",
      headers: { ...HEADERS, ...(isStated && { "content-length": body.length }) },
    });
    sending.write(body);
    const [response] = await once(sending.end(), "response");
    expect([response.statusCode, (await json(response)).error.code]).toEqual([413, -32000]);
    expect(await dataOf(fetch(post(toolCall("notes_echo", { text: "on" }), {}, url)))).toBe("on");
  });

  test("the listener takes the credential and body that middleware left on the request", async () => {
    const { mcp } = officeServer();
    const url = await listen(async (request, response) => {
      Object.assign(request, { body: await json(request), auth: { token: "user_7", clientId: "app", scopes: [] } });
      await mcp.listener(request, response);
    });
    expect((await dataOf(fetch(post(toolCall("whoami"), {}, url)))).id).toBe("user_7");
  });

  test("a credential stops working when it expires", async () => {
    let now = 1_000_000;
    const { mcp } = officeServer({}, { now: () => new Date(now) });
    const call = (expiresAt) =>
      mcp.fetch(post(toolCall("whoami")), { authInfo: { token: "user_1", clientId: "app", scopes: [], expiresAt } });
    expect((await dataOf(call(1001))).id).toBe("user_1");
    now += 1000;
    for (const expiresAt of [1001, 0, Number.NaN]) {
      const response = await call(expiresAt);
      expect([response.status, response.headers.get("www-authenticate")]).toEqual([
        401,
        'Bearer error="invalid_token"',
      ]);
    }
  });

  test("one user's credential with another's session id never runs as the other, nor cancels their call", async () => {
    const { mcp, state } = officeServer();
    const open = async () => ({ "mcp-session-id": (await mcp.fetch(post(INITIALIZE))).headers.get("mcp-session-id") });
    const session = await open();
    const intruder = { ...session, authorization: "Bearer user_2" };
    expect((await dataOf(mcp.fetch(post(toolCall("whoami"), intruder)))).id).toBe("user_2");
    expect((await mcp.fetch(post(toolCall("whoami"), { ...session, authorization: undefined }))).status).toBe(401);

    void mcp.fetch(post(toolCall("hang", {}, 9), session));
    await eventually(() => expect(state.started).toBe(1));
    const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 9 } };
    await mcp.fetch(post(cancel, intruder));
    await mcp.fetch(post(cancel, await open()));
    expect(state.aborted).toBe(0);
    await mcp.fetch(post(cancel, session));
    await eventually(() => expect(state.aborted).toBe(1));
  });

  test("hosts and origins can be named", async () => {
    const { mcp } = officeServer({ allowedHosts: ["api.example"], allowedOrigins: ["app.example"] });
    const status = async (headers) => (await mcp.fetch(post(rpc("ping"), headers))).status;
    expect(await status({ host: "api.example:8443", origin: "https://app.example" })).toBe(200);
    expect(await status({ host: "localhost" })).toBe(403);
    const open = officeServer({ allowedHosts: ["*"] }).mcp;
    expect((await open.fetch(post(rpc("ping"), { host: "any.example" }))).status).toBe(200);
    expect((await open.fetch(post(rpc("ping"), { host: "any.example", origin: "http://any.example" }))).status).toBe(
      403,
    );
  });

  test("what the application's callbacks throw is reported, and never sent", async () => {
    const fail = () => {
      throw new Error("hunter2");
    };
    for (const options of [{ createContext: fail }, { createContext: () => ({ actor: {} }) }, { filter: fail }]) {
      const { mcp, faults } = officeServer(options);
      const answer = await answerOf(mcp.fetch(post(rpc("tools/list"))));
      expect(answer.error.message).toMatch(/^The (credential|operation failed)/);
      expect(faults).toHaveLength(1);
    }
  });

  test("each chunk of a stream is sent as progress", async () => {
    const call = rpc("tools/call", { name: "count", arguments: { to: 2 }, _meta: { progressToken: 0 } });
    const messages = await messagesOf(await officeServer().mcp.fetch(post(call)));
    expect(messages.map(({ params, result }) => params ?? result.structuredContent)).toEqual([
      { progressToken: 0, progress: 1, message: "1" },
      { progressToken: 0, progress: 2, message: "2" },
      { status: "ok", data: [1, 2] },
    ]);
  });

  test("audit has the true reason for each unknown tool", async () => {
    const { mcp, events, runtime } = officeServer();
    for (const name of ["nothing", "inner_only", "secret"]) await answerOf(mcp.fetch(post(toolCall(name))));
    await runtime.flush();
    const denials = events.filter(({ type }) => type === "capability.denied");
    expect(denials.map(({ data }) => data.reason)).toEqual(["unknown", "not-exposed", "hidden"]);
  });

  test("scope and filter narrow the listing only, and there is no resume tool unless asked for", async () => {
    const { mcp } = officeServer({
      scope: { tags: ["notes"], ids: ["pay"] },
      filter: ({ id }) => id !== "pay",
      approvals: {},
    });
    expect((await answerOf(mcp.fetch(post(rpc("tools/list"))))).result.tools.map(({ name }) => name)).toEqual([
      "notes_echo",
    ]);
    expect((await dataOf(mcp.fetch(post(toolCall("whoami"))))).id).toBe("user_1");
    expect((await answerOf(mcp.fetch(post(toolCall("approvals_resume"))))).error.code).toBe(-32602);
  });

  test("a client that goes away cancels its call", async () => {
    const { mcp, state } = officeServer();
    const stop = new AbortController();
    fetch(post(toolCall("hang"), {}, await listen(mcp.listener)), { signal: stop.signal }).catch(() => {});
    await eventually(() => expect(state.started).toBe(1));
    stop.abort();
    await eventually(() => expect(state.aborted).toBe(1));
  });

  test("createContext may read the request's headers", async () => {
    const { mcp } = officeServer({
      createContext: ({ request }) => ({ ...alice, context: { tenant: request.headers.get("x-tenant") } }),
    });
    const url = await listen(mcp.listener);
    expect((await dataOf(fetch(post(toolCall("whoami"), { "x-tenant": "south" }, url)))).tenant).toBe("south");
  });

  test("a call that may be slow is answered with an event stream, which the SDK keeps alive", async () => {
    const { mcp } = officeServer({}, { defaults: { timeoutMs: 600_000 } });
    expect((await mcp.fetch(post(toolCall("whoami")))).headers.get("content-type")).toBe("text/event-stream");
  });

  test("each listing is written for its own request", async () => {
    let left = "";
    const { mcp } = officeServer({
      scope: { ids: ["whoami", "pay", "day"] },
      filter: ({ id }) => id !== left,
      approvals: {},
    });
    for (const [id, names] of [
      ["pay", "whoami,day"],
      ["day", "whoami,pay"],
      ["day", "whoami,pay"],
      ["", "whoami,pay,day"],
    ]) {
      left = id;
      const { result } = await answerOf(mcp.fetch(post(rpc("tools/list"))));
      expect(result.tools.map(({ name }) => name).join()).toBe(names);
    }
  });

  test("closing cancels the calls in flight, and refuses later ones", async () => {
    const { mcp, state } = officeServer();
    void mcp.fetch(post(toolCall("hang")));
    await eventually(() => expect(state.started).toBe(1));
    await mcp.close();
    await eventually(() => expect(state.aborted).toBe(1));
    expect((await mcp.fetch(post(rpc("ping")))).status).toBe(503);
  });
});

test("over stdio, bad lines get the protocol's errors, the server goes on, and it exits with its client", async () => {
  const child = spawn(process.execPath, [STDIO_SERVER], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function send(line) {
    child.stdin.write(`${typeof line === "string" ? line : JSON.stringify(line)}\n`);
    return JSON.parse((await lines.next()).value);
  }
  expect(await send("{not json")).toMatchObject({ id: null, error: { code: -32700 } });
  expect((await send(`\uFEFF${JSON.stringify(INITIALIZE)}\r`)).result.protocolVersion).toBe("2025-06-18");
  expect(await send({ id: 4, method: 7 })).toMatchObject({ id: 4, error: { code: -32600 } });
  const { id: _, ...huge } = toolCall("notes_echo", { id: 1, text: "x".repeat(1_000_000) });
  expect(await send({ id: 5, ...huge })).toMatchObject({ id: 5, error: { code: -32600, message: /larger than/ } });
  expect(await send({ ...huge, id: "six" })).toMatchObject({ id: "six", error: { code: -32600 } });
  const text = "é😀".repeat(25_000);
  expect((await send(`\n${JSON.stringify(toolCall("notes_echo", { text }))}`)).result.structuredContent.data).toBe(
    text,
  );
  child.stdin.end(`${JSON.stringify(toolCall("hang"))}\n`);
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("on one connection, identity follows each message's credential", async () => {
  const [client, server] = InMemoryTransport.createLinkedPair();
  const connection = await officeServer().mcp.connect(server);
  const send = (message, authInfo) =>
    new Promise((resolve) => {
      client.onmessage = resolve;
      void client.send(message, { authInfo });
    });
  await client.start();
  await send(INITIALIZE, { token: "user_1" });
  for (const token of ["user_1", "user_2"]) {
    expect((await send(toolCall("whoami"), { token })).result.structuredContent.data.id).toBe(token);
  }
  for (const authInfo of [undefined, { token: "user_1", expiresAt: 1 }]) {
    expect((await send(toolCall("whoami"), authInfo)).error.data).toEqual({ code: "UNAUTHENTICATED" });
  }
  await client.close();
  await connection.closed;
});

test("bad options fail at start-up, all listed", () => {
  expect(() => officeServer({ createContext: undefined, allowedHosts: ["https://a.example"], aprovals: {} })).toThrow(
    /allowedHosts\[0\] must be a host name[\s\S]*did you mean "approvals"[\s\S]*createContext is required/,
  );
  expect(() => officeServer({ createContext: () => alice, toolNaming: () => "same" })).toThrow(/collides/);
});
