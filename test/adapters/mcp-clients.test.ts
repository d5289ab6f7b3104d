import { createMCPServer } from "orpc-agent/mcp";
import { describe, expect, test, vi } from "vitest";
import { CLIENTS, connect, listen, officeServer, overHttp, overPipes, STDIO_SERVER } from "./support/mcp.js";
import { alice, LISTED, manager, PNG, report } from "./support/office.mjs";
import { runtimeOf } from "./support/tool.js";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

describe.each(Object.entries(CLIENTS))("the %s client", (name, kind) => {
  const isModern = name.includes("2026");
  const transports = {
    stdio: () => new kind.Stdio({ command: process.execPath, args: [STDIO_SERVER] }),
    HTTP: async () => overHttp(kind, await listen(officeServer().mcp.listener)),
  };

  test.each(Object.keys(transports))("lists, calls, streams and cancels over %s", async (transport) => {
    const { client, call, raw } = await connect(kind, await transports[transport]());
    expect(client.getServerVersion()).toMatchObject({ name: "orpc-agent", version: expect.stringMatching(/^\d+\./) });
    if (isModern) expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");

    const { tools } = await client.listTools();
    expect(tools.map((tool) => tool.name)).toEqual([...LISTED, "approvals_resume"]);
    expect(tools.every((tool) => tool.inputSchema.type === "object")).toBe(true);
    expect(tools[0].annotations).toEqual({
      readOnlyHint: true,
      destructiveHint: false,
      idempotentHint: true,
      openWorldHint: false,
    });
    expect(tools[2]).toMatchObject({
      title: "Erase notes",
      annotations: { readOnlyHint: false, destructiveHint: true },
    });

    expect(await call("whoami")).toEqual({ status: "ok", data: { id: "user_1", surface: "mcp", tenant: "north" } });
    const day = await raw("day", { input: "2027-03-14T00:00:00Z" });
    expect(day.structuredContent.data).toEqual({
      day: "2027-03-14T00:00:00.000Z",
      big: "1180591620717411303424",
      set: [14],
    });
    expect(JSON.parse(day.content[0].text)).toEqual(day.structuredContent);

    expect(await raw("notes_echo", { text: 5 })).toMatchObject({
      isError: true,
      structuredContent: { error: { code: "INPUT_INVALID", details: { issues: [{ path: ["text"] }] } } },
    });
    const error = { code: "INTERNAL_ERROR", message: "The operation failed.", retryable: false };
    expect(await call("crash")).toEqual({ status: "error", error });

    const refusal = (tool) =>
      raw(tool, { pin: "bad" }).catch(({ code, message, data }) => [code, message.replace(tool, "*"), data]);
    const unknown = await refusal("nothing");
    expect(unknown[0]).toBe(-32602);
    for (const tool of ["secret", "inner_only", "notes.echo", "constructor"])
      expect(await refusal(tool)).toEqual(unknown);

    expect(await call("count", { to: 3 }, { onprogress: () => {} })).toEqual({ status: "ok", data: [1, 2, 3] });
    expect(await call("count", { to: 3 })).toEqual({ status: "ok", data: [1, 2, 3] });

    const stop = new AbortController();
    const hanging = raw("hang", {}, { signal: stop.signal }).catch(() => "cancelled");
    await eventually(async () => expect((await call("state")).data.started).toBe(1));
    stop.abort();
    expect(await hanging).toBe("cancelled");
    await eventually(async () => expect((await call("state")).data.aborted).toBe(1));

    const pending = await raw("pay", { dollars: 5 });
    expect(pending.isError).toBeFalsy();
    const { approvalId, url } = pending.structuredContent;
    expect(url).toBe(`https://example.com/approvals/${approvalId}`);
    expect((await call("approvals_resume", { approvalId })).error.code).toBe("APPROVAL_PENDING");
  });

  test("resumes its own approved request, once, and nobody else's", async () => {
    const { mcp, approve, state } = officeServer();
    const url = await listen(mcp.listener);
    const own = await connect(kind, overHttp(kind, url));
    const other = await connect(kind, overHttp(kind, url, "user_2"));
    const { approvalId } = await own.call("pay", { dollars: 5 });
    await approve(approvalId);
    expect(await other.call("approvals_resume", { approvalId })).toEqual(
      await other.call("approvals_resume", { approvalId: "none" }),
    );
    expect(await own.call("approvals_resume", { approvalId })).toEqual({ status: "ok", data: { payments: 1 } });
    expect(await own.call("approvals_resume", { approvalId })).toEqual({ status: "ok", data: { payments: 1 } });
    expect(state.paid).toEqual([500]);
  });

  test("gets files as content blocks, and not as text", async () => {
    const mcp = createMCPServer(runtimeOf({ report }), { createContext: () => alice });
    const { raw } = await connect(kind, overHttp(kind, await listen(mcp.listener)));
    const [{ text }, ...files] = (await raw("report")).content;
    expect(JSON.parse(text).data).toEqual({
      title: "Sales",
      chart: { name: "chart.png", type: "image/png", attachment: 1 },
      pages: [{ type: "application/pdf", attachment: 2 }],
    });
    expect(files).toMatchObject([
      { type: "image", mimeType: "image/png", data: PNG.toString("base64") },
      { type: "resource", resource: { mimeType: "application/pdf", blob: btoa("%PDF-1.7") } },
    ]);
  });

  test("is refused with no credential", async () => {
    const url = await listen(officeServer().mcp.listener);
    await expect(connect(kind, new kind.Http(url))).rejects.toThrow(/401|credential/);
  });

  // Older revisions over HTTP have no way to ask the client anything.
  describe.each(isModern ? ["stdio", "HTTP"] : ["stdio"])("offered the link over %s", (transport) => {
    async function offered(answer) {
      const office = officeServer({ createContext: () => alice });
      const wire =
        transport === "HTTP" ? overHttp(kind, await listen(office.mcp.listener)) : await overPipes(office.mcp);
      const links = [];
      const { call } = await connect(kind, wire, ({ mode, url }) => {
        links.push(mode);
        return answer(office, url.split("/").at(-1));
      });
      const result = await call("pay", { dollars: 5 });
      expect(links).toEqual(["url"]);
      return { ...office, result };
    }

    test.each(["accept", "decline", "cancel"])("decides nothing by answering %s", async (action) => {
      const { result, state, runtime } = await offered(() => ({ action }));
      expect(result.status).toBe("approval-required");
      expect(await runtime.approvals.list()).toMatchObject([{ id: result.approvalId, status: "pending" }]);
      expect(state.paid).toEqual([]);
    });

    test("goes on in place if an approver has agreed meanwhile", async () => {
      const { result, state } = await offered(({ approve }, id) => approve(id).then(() => ({ action: "accept" })));
      expect(result).toEqual({ status: "ok", data: { payments: 1 } });
      expect(state.paid).toEqual([500]);
    });

    test("hears of a rejection, and asks no second time", async () => {
      const { result, runtime } = await offered(async ({ runtime }, id) => {
        await runtime.approvals.decide(id, { status: "rejected", approver: manager });
        return { action: "accept" };
      });
      expect(result.error.code).toBe("APPROVAL_REJECTED");
      expect(await runtime.approvals.list()).toHaveLength(1);
    });
  });

  if (isModern) return;
  test("gets a plain pending result over HTTP, though it takes links", async () => {
    const onLink = vi.fn();
    const { call } = await connect(kind, overHttp(kind, await listen(officeServer().mcp.listener)), onLink);
    expect((await call("pay", { dollars: 5 })).status).toBe("approval-required");
    expect(onLink).not.toHaveBeenCalled();
  });
});
