// Records what `orcr mcp` answers to a client that connects and lists its tools, in each revision of the protocol.
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import * as mcp from "@modelcontextprotocol/server";
import { serveMcp } from "../dist/orcr/apps/mcp/serve.js";
import { describeMethods } from "../dist/orcr/contract/describe.js";

const STATELESS = "2026-07-28";
const clientInfo = { name: "build", version: "1" };
const methods = describeMethods();

function requestsIn(revision) {
  if (revision !== STATELESS)
    return { initialize: { protocolVersion: revision, capabilities: {}, clientInfo }, "tools/list": {} };
  const _meta = {
    [mcp.PROTOCOL_VERSION_META_KEY]: revision,
    [mcp.CLIENT_INFO_META_KEY]: clientInfo,
    [mcp.CLIENT_CAPABILITIES_META_KEY]: {},
  };
  return { "server/discover": { _meta }, "tools/list": { _meta } };
}

export const openings = {};
for (const revision of [STATELESS, ...mcp.SUPPORTED_PROTOCOL_VERSIONS]) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveMcp({ methods, streams: { input, output } });
  const answers = createInterface(output)[Symbol.asyncIterator]();
  for (const [method, params] of Object.entries(requestsIn(revision))) {
    input.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    const { result, error } = JSON.parse((await answers.next()).value);
    if (error) throw new Error(`orcr mcp refused ${method} in ${revision}: ${error.message}`);
    openings[`${revision} ${method}`] = JSON.stringify(result);
  }
  input.end();
  await served;
}
