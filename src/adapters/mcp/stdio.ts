import type { Readable, Writable } from "node:stream";
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { toLine } from "./listing.js";

const NEWLINE = 10;
const EDGE_BYTES = 256;
const ID = String.raw`"id"\s*:\s*(?:(-?\d+)|"([^"\\]*)")`;
const ID_FIRST = new RegExp(String.raw`^\{[^{[]*?${ID}\s*,`);
const ID_LAST = new RegExp(String.raw`,\s*${ID}[^}\]]*\}$`);

/** The id of a request that is too long to parse, so that its caller need not wait for a timeout. */
function idAtEdge(ends: string): unknown {
  const [, number, text] = ID_FIRST.exec(ends) ?? ID_LAST.exec(ends) ?? [];
  return number ? Number(number) : text;
}

/**
 * MCP's stdio framing: one message a line. The SDK's own transport leaves a malformed line unanswered and hangs up
 * on a long one; this one answers both with an error, and goes on.
 */
export class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  private parts: Buffer[] = [];
  private length = 0;
  private isClosed = false;
  private drained: Promise<void> | undefined;
  private release = () => {};

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly maxBytes: number,
  ) {}

  async start(): Promise<void> {
    this.input.on("data", this.receive).on("end", this.hangUp).on("close", this.hangUp).on("error", this.hangUp);
    this.output.on("drain", this.onDrain).on("error", this.hangUp).on("close", this.hangUp);
    if (this.input.readableEnded || this.input.destroyed) this.hangUp();
    else this.input.resume();
  }

  /** Waits while the pipe is full, so that a stream of progress goes no faster than the client reads. */
  async send(message: object): Promise<void> {
    if (this.isClosed || this.output.write(toLine(message))) return;
    this.drained ??= new Promise((resolve) => {
      this.release = resolve;
    });
    await this.drained;
  }

  async close(): Promise<void> {
    this.hangUp();
  }

  private readonly onDrain = (): void => {
    this.drained = undefined;
    this.release();
  };

  private readonly hangUp = (): void => {
    if (this.isClosed) return;
    this.isClosed = true;
    this.input.off("data", this.receive).pause();
    this.onDrain();
    this.onclose?.();
  };

  private readonly receive = (data: Buffer | string): void => {
    const chunk = typeof data === "string" ? Buffer.from(data) : data;
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.keep(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
  };

  /** Holds part of a line. Of one that is too long, only the two ends are kept. */
  private keep(part: Buffer): void {
    this.length += part.length;
    this.parts.push(part);
    if (this.length <= this.maxBytes) return;
    const whole = Buffer.concat(this.parts);
    this.parts = [Buffer.concat([whole.subarray(0, EDGE_BYTES), whole.subarray(-EDGE_BYTES)])];
  }

  private endLine(): void {
    const { parts, length } = this;
    this.parts = [];
    this.length = 0;
    const line = String(parts.length === 1 ? parts[0] : Buffer.concat(parts)).trim();
    if (length <= this.maxBytes) this.deliver(line);
    else
      this.refuse(
        ProtocolErrorCode.InvalidRequest,
        `The message is larger than ${this.maxBytes} bytes.`,
        idAtEdge(line),
      );
  }

  private deliver(line: string): void {
    if (line === "") return;
    let json: unknown;
    let message: JSONRPCMessage;
    try {
      json = JSON.parse(line);
      message = parseJSONRPCMessage(json);
    } catch {
      if (json === undefined) this.refuse(ProtocolErrorCode.ParseError, "Parse error: the line is not JSON.", null);
      else this.refuse(ProtocolErrorCode.InvalidRequest, "The line is not a JSON-RPC message.", Object(json).id);
      return;
    }
    this.onmessage?.(message);
  }

  private refuse(code: number, message: string, id: unknown): void {
    const isId = typeof id === "string" || typeof id === "number";
    void this.send({ jsonrpc: "2.0", id: isId ? id : null, error: { code, message } });
  }
}
