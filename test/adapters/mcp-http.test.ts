// What browsers, plain HTTP clients and outages ask of the server.
import { OAuthError } from "@modelcontextprotocol/server";
import { ORPCError } from "@orpc/server";
import { describe, expect, test } from "vitest";
import { CLIENTS, connect, listen, officeServer, overPipes } from "./support/mcp.js";

const rpc = (method, params = {}, id = 1) => ({ jsonrpc: "2.0", id, method, params });
const WHOAMI = rpc("tools/call", { name: "whoami" });
const INITIALIZE = rpc("initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
});

describe.each(["fetch", "listener"])("through %s", (mount) => {
  async function serve(options = {}) {
    const office = officeServer({ allowedOrigins: ["app.example"], ...options });
    const url = mount === "fetch" ? "http://localhost/mcp" : await listen(office.mcp.listener);
    const send = (init) => (mount === "fetch" ? office.mcp.fetch : fetch)(new Request(url, init));
    const post = (body, headers = {}) =>
      send({
        method: "POST",
        headers: { "content-type": "application/json", authorization: "Bearer user_1", ...headers },
        body: JSON.stringify(body),
      });
    return { ...office, send, post };
  }

  test("a page of an allowed origin passes its preflight, and can read every answer", async () => {
    const { send, post } = await serve();
    const origin = "https://app.example";
    const asking = { "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
    const preflight = await send({ method: "OPTIONS", headers: { origin, ...asking } });
    expect(preflight.headers.get("access-control-allow-headers")).toBe("authorization");
    expect(preflight.headers.get("access-control-allow-methods")).toContain("POST");
    const answers = [
      preflight,
      await post(WHOAMI, { origin }),
      await post(INITIALIZE, { origin, accept: "application/json, text/event-stream" }),
      await post(WHOAMI, { origin, authorization: "" }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([204, 200, 200, 401]);
    for (const { headers } of answers) {
      expect(headers.get("access-control-allow-origin")).toBe(origin);
      expect(headers.get("access-control-expose-headers")).toMatch(/Mcp-Session-Id, WWW-Authenticate/);
    }
    const other = await send({ method: "OPTIONS", headers: { origin: "https://other.example", ...asking } });
    expect([other.status, other.headers.get("access-control-allow-origin")]).toEqual([403, null]);
  });

  test.each(["*/*", "application/json", "Application/*;q=0.5", "application/json, text/event-stream;q=0", undefined])(
    "a client that accepts %s gets JSON",
    async (accept) => {
      const { post } = await serve();
      const headers = accept ? { accept } : {};
      const opened = await post(INITIALIZE, headers);
      expect([(await opened.json()).result.protocolVersion, opened.headers.has("mcp-session-id")]).toEqual([
        "2025-06-18",
        true,
      ]);
      expect((await post({ jsonrpc: "2.0", method: "notifications/initialized" }, headers)).status).toBe(202);
      for (const stated of [{}, { "mcp-protocol-version": "2025-06-18" }]) {
        const { result } = await (await post(WHOAMI, { ...headers, ...stated })).json();
        expect(result.structuredContent.data.id).toBe("user_1");
      }
      expect(await (await post([rpc("ping"), rpc("ping", {}, 2)], headers)).json()).toHaveLength(2);
    },
  );

  test("progress needs a client that takes a stream, and one that takes no JSON is refused", async () => {
    const { post } = await serve();
    const count = rpc("tools/call", { name: "count", arguments: { to: 1 }, _meta: { progressToken: 1 } });
    expect(await (await post(count, { accept: "*/*" })).text()).toContain("notifications/progress");
    expect((await (await post(count, { accept: "application/json" })).json()).result.structuredContent.data).toEqual([
      1,
    ]);
    expect((await post(WHOAMI, { accept: "text/html" })).status).toBe(406);
  });

  test.each([
    [new Error("connect ECONNREFUSED"), 503],
    [new OAuthError("invalid_token", "Revoked."), 401],
    [new ORPCError("UNAUTHORIZED"), 401],
  ])("a createContext that throws %s gives %i", async (error, status) => {
    const { post, faults } = await serve({ createContext: () => Promise.reject(error) });
    const response = await post(WHOAMI);
    const { headers } = response;
    const isOutage = status === 503;
    expect([response.status, headers.has("retry-after"), headers.has("www-authenticate")]).toEqual([
      status,
      isOutage,
      !isOutage,
    ]);
    expect(faults).toHaveLength(isOutage ? 1 : 0);
  });

  test("the SDK validates each call", async () => {
    const { post, events } = await serve();
    const malformed = rpc("tools/call", { name: "whoami", task: { ttl: "soon" } });
    const { error } = await (await post(malformed, { "mcp-protocol-version": "2025-11-25" })).json();
    expect([error.code, events]).toEqual([-32602, []]);
  });
});

test("over stdio, an outage of createContext is not a bad credential", async () => {
  const { mcp } = officeServer({ createContext: () => Promise.reject(new Error("down")) });
  const { call } = await connect(CLIENTS["version 2"], await overPipes(mcp));
  await expect(call("whoami")).rejects.toMatchObject({ code: -32603, data: { code: "UNAVAILABLE" } });
});
