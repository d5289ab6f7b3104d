// `orcr mcp` for agents. Loading the real server takes as much work as starting the agent's program, and most agents
// never call it. So a client's opening requests get the answers that the build recorded, and any other loads it.
import { PassThrough } from "node:stream";
import { readLines } from "../../system/stream-lines.js";
import { OPENINGS } from "./openings.js";

interface RpcMessage {
  id?: unknown;
  method?: unknown;
  params?: { protocolVersion?: unknown; _meta?: Record<string, unknown> };
}

const [input, output] = [new PassThrough(), new PassThrough()];
/** The ids that have had a recorded answer. The real server hears those requests too, and its answers are dropped. */
const answered: unknown[] = [];
let revision: unknown;
let isServing = false;

function messageIn(line: string): RpcMessage {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

async function serve(): Promise<void> {
  isServing = true;
  await (await import("./serve.js")).serveMcp({ streams: { input, output } });
  process.stdin.destroy();
}

function hear(line: string): void {
  input.write(`${line}\n`);
  if (isServing) return;
  const { id, method, params } = messageIn(line);
  if (method === "notifications/initialized") return;
  revision = params?.protocolVersion ?? params?._meta?.["io.modelcontextprotocol/protocolVersion"] ?? revision;
  const result = OPENINGS[`${revision} ${method}`];
  if (id === undefined || result === undefined) return void serve();
  answered.push(id);
  process.stdout.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}\n`);
}

function tell(line: string): void {
  const { id, method } = answered.length > 0 ? messageIn(line) : {};
  if (method === undefined && answered.includes(id)) answered.splice(answered.indexOf(id), 1);
  else process.stdout.write(`${line}\n`);
}

readLines(process.stdin, hear);
process.stdin.on("end", () => input.end());
readLines(output, tell);
// The client has hung up.
process.stdout.on("error", () => process.exit(0));
