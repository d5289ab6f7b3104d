import { definePolicy, hide } from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { expect, onTestFinished, test } from "vitest";
import { clientStorage, signIn, startAuthorizationServer } from "./support/authorization-server.js";
import { CLIENTS, connect, listen, overPipes } from "./support/mcp.js";
import { alice, capability, manager } from "./support/office.mjs";
import { runtimeOf } from "./support/tool.js";

const needing = (scope, meta = {}) => capability({ adapters: { mcp: { scopes: [scope] } }, ...meta });

function shopRuntime() {
  const [runs, faults, events] = [[], [], []];
  const router = {
    whoami: capability().handler(({ context }) => context.agent.actor),
    refund: needing("orders:write").handler(() => runs.push("refund")),
    cancel: needing("orders:write", { approval: { required: true } }).handler(() => runs.push("cancel")),
    secret: needing("admin", { policies: [definePolicy("hide", () => hide(), { phases: ["discovery"] })] }).handler(
      () => {},
    ),
  };
  const options = { audit: (event) => void events.push(event), onError: (error) => void faults.push(error) };
  return { runs, faults, events, runtime: runtimeOf(router, options) };
}

async function openShop(format = "jwt", verifierOf = (_provider) => ({})) {
  const authority = await startAuthorizationServer(format);
  const shop = shopRuntime();
  const url = await listen((request, response) => mcp.listener(request, response));
  const mcp = createMCPServer(shop.runtime, {
    auth: { resource: url.href, issuer: authority.issuer, scopes: ["shop"], ...verifierOf(authority.provider) },
    createContext: ({ authInfo: { extra } }) => ({
      actor: { id: extra.sub, kind: "user", tenant: extra.tenant },
      context: {},
    }),
    approvals: { resumeTool: true },
  });
  onTestFinished(() => mcp.close());
  /** A token as the authorization server would issue it. */
  async function issue(scope, { audience = url.href, ...claims } = {}, { provider } = authority) {
    const resourceServer = new provider.ResourceServer(audience, { audience, scope, accessTokenFormat: format });
    const client = await provider.Client.find("app");
    return new provider.AccessToken({ accountId: "user_1", client, scope, resourceServer, ...claims }).save();
  }
  const post = (token, body) =>
    fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify(body),
    });
  return { ...shop, authority, url, issue, post, call: (token, ...call) => post(token, toolCall(...call)) };
}

const toolCall = (name, args = {}) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name, arguments: args },
});

test.each(Object.entries(CLIENTS))("the %s client signs in, and signs in again for a scope", async (name, kind) => {
  const { url, runs } = await openShop();
  const authProvider = clientStorage();
  const transport = () => new kind.Http(url, { authProvider });
  async function authorize(refused) {
    const answer = await signIn(authProvider.asked.at(-1));
    await refused.finishAuth(name === "version 1" ? answer.get("code") : answer);
  }

  const first = transport();
  await expect(connect(kind, first)).rejects.toThrow(/Unauthorized/);
  await authorize(first);
  const second = transport();
  const { call } = await connect(kind, second);
  expect((await call("whoami")).data).toEqual({ id: "user_1", kind: "user", tenant: "north" });

  await expect(call("refund")).rejects.toThrow(/Unauthorized/);
  expect(runs).toEqual([]);
  await authorize(second);
  expect([(await call("refund")).status, runs]).toEqual(["ok", ["refund"]]);
  expect(
    authProvider.asked.map(({ searchParams }) => [searchParams.get("resource"), searchParams.get("scope")]),
  ).toEqual([
    [url.href, "shop"],
    [url.href, "shop orders:write"],
  ]);
});

test("the 401 leads to the metadata, which any page may read", async () => {
  const { url, call, authority } = await openShop();
  const { status, headers } = await call(undefined, "whoami");
  const metadataUrl = `${url.origin}/.well-known/oauth-protected-resource/mcp`;
  expect(status).toBe(401);
  expect(headers.get("www-authenticate")).toContain(`scope="shop", resource_metadata="${metadataUrl}"`);
  const response = await fetch(metadataUrl, { headers: { origin: "https://inspector.example" } });
  expect(response.headers.get("access-control-allow-origin")).toBe("*");
  expect(await response.json()).toEqual({
    resource: url.href,
    authorization_servers: [authority.issuer],
    scopes_supported: ["shop", "orders:write", "admin"],
  });
});

test("only the issuer's live token for this server is taken", async () => {
  const { call, issue, faults } = await openShop();
  const good = await issue("shop");
  const bad = [
    "not-a-token",
    `${good.slice(0, good.lastIndexOf("."))}.${"A".repeat(342)}`,
    await issue("shop", { audience: "https://other.example/mcp" }),
    await issue("shop", { exp: 1000, iat: 900 }),
    await issue("shop", { jkt: "0ZcOCORZNYy-DWpqq30jZyJGHTN0d2HglBV3uiguA4I" }),
    await issue("shop", {}, await startAuthorizationServer()),
  ];
  for (const token of bad) expect((await call(token, "whoami")).status).toBe(401);
  expect([(await call(good, "whoami")).status, faults]).toEqual([200, []]);
});

test("while the issuer is down a token gets 503, and afterwards it works", async () => {
  const { call, issue, authority, faults } = await openShop();
  const token = await issue("shop");
  authority.state.isDown = true;
  expect([(await call(token, "whoami")).status, faults.length]).toEqual([503, 1]);
  authority.state.isDown = false;
  expect((await call(token, "whoami")).status).toBe(200);
});

test("opaque tokens go to verifyAccessToken, and must still be for this server", async () => {
  const { call, issue } = await openShop("opaque", (provider) => ({
    async verifyAccessToken(token) {
      const found = await provider.AccessToken.find(token);
      if (!found) return undefined;
      const { clientId, scope, exp: expiresAt, aud, accountId: sub } = found;
      return { token, clientId, scopes: scope.split(" "), expiresAt, resource: new URL(aud), extra: { sub } };
    },
  }));
  const tokens = [await issue("shop"), await issue("shop", { audience: "https://other.example/" }), "unknown"];
  expect(await Promise.all(tokens.map(async (token) => (await call(token, "whoami")).status))).toEqual([200, 401, 401]);
});

test("no way of calling gets round a scope, and a hidden tool's is not given away", async () => {
  const { call, post, issue, runtime, runs, events } = await openShop();
  const [narrow, wide] = [await issue("shop"), await issue("shop orders:write")];
  const { approvalId } = (await (await call(wide, "cancel")).json()).result.structuredContent;
  await runtime.approvals.decide(approvalId, { status: "approved", approver: manager });
  const refusals = [
    await call(narrow, "refund"),
    await call(narrow, "approvals_resume", { approvalId }),
    await call(await issue("orders:write"), "whoami"),
  ];
  for (const { status, headers } of refusals) {
    expect(status).toBe(403);
    expect(headers.get("www-authenticate")).toMatch(
      /"insufficient_scope".*scope="shop orders:write", resource_metadata=/,
    );
  }
  const batch = await (await post(narrow, [toolCall("refund"), { ...toolCall("whoami"), id: 2 }])).json();
  expect(batch[0].result.structuredContent.error.code).toBe("FORBIDDEN");
  const denials = events.filter(({ type }) => type === "capability.denied");
  expect(denials.map(({ capabilityId, surface, data }) => [capabilityId, surface, data.reason])).toEqual(
    ["refund", "cancel", "refund"].map((id) => [id, "mcp", "missing-scope"]),
  );
  expect((await (await call(narrow, "secret")).json()).error.message).toBe("Unknown tool: secret");
  expect(runs).toEqual([]);
  await call(wide, "approvals_resume", { approvalId });
  expect(runs).toEqual(["cancel"]);
});

test("without auth, an HTTP caller has the scopes that createContext gives, and a stdio caller has all", async () => {
  const { runtime } = shopRuntime();
  const serve = (scopes) => createMCPServer(runtime, { createContext: () => ({ ...alice, scopes }) });
  const init = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(toolCall("refund")),
  };
  const status = async (scopes) => (await serve(scopes).fetch(new Request("http://localhost/", init))).status;
  expect([await status(undefined), await status(["orders:write"])]).toEqual([403, 200]);
  const { call } = await connect(CLIENTS["version 2"], await overPipes(serve(undefined)));
  expect((await call("refund")).status).toBe("ok");
});

test("bad auth options fail at start-up", () => {
  const auth = { resource: "http://shop.example/mcp", issuer: "login.example", scopes: ["a b"] };
  expect(() => createMCPServer(shopRuntime().runtime, { auth, createContext() {} })).toThrow(
    /auth.resource must be an https URL[\s\S]*auth.issuer must be[\s\S]*auth.scopes\[0\] must be an OAuth scope/,
  );
});
