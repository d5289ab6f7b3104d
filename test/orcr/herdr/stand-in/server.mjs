// herdr's wire rules. Every request and reply is added to `messages.jsonl`, for tests to check.
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createMethods } from "./methods.mjs";

const MAX_REQUEST_BYTES = 2 ** 20;

export function serve(session, folder) {
  const path = join(folder, "herdr.sock");
  mkdirSync(folder, { recursive: true });
  rmSync(path, { force: true });
  const methods = createMethods(session, folder);

  function answer(line) {
    const request = JSON.parse(line);
    const { id, method, params } = request;
    let reply = { id: "", error: { code: "invalid_request", message: "not a valid request" } };
    try {
      if (typeof id === "string" && params && methods[method]) reply = { id, result: methods[method](params) };
    } catch ({ code = "internal_error", message }) {
      reply = { id, error: { code, message } };
    }
    appendFileSync(join(folder, "messages.jsonl"), `${JSON.stringify({ request, reply })}\n`);
    return reply;
  }

  createServer((socket) => {
    let received = Buffer.alloc(0);
    socket.setTimeout(5000, () => socket.destroy()).on("error", () => {});
    socket.on("data", (bytes) => {
      received = Buffer.concat([received, bytes]);
      if (received.length > MAX_REQUEST_BYTES) return socket.destroy();
      if (!received.includes(10)) return;
      socket.removeAllListeners("data");
      const line = received.subarray(0, received.indexOf(10)).toString();
      socket.end(`${JSON.stringify(answer(line))}\n`);
    });
  }).listen(path);
}
