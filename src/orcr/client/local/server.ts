import { readFileSync, statSync } from "node:fs";
import type { Output } from "../../contract/index.js";
import { ensurePrivateFolder } from "../../system/home.js";
import type { Client } from "../client.js";
export const DEFAULT_TAIL = 200;

/** Gives the whole lines that are new since it was last called, starting again when the file is rotated. */
function lineReader(file: string): () => string[] {
  let read = { inode: 0, bytes: 0 };
  return () => {
    const inode = statSync(file, { throwIfNoEntry: false })?.ino;
    if (inode === undefined) return [];
    const content = readFileSync(file);
    const from = inode === read.inode && read.bytes <= content.length ? read.bytes : 0;
    read = { inode, bytes: content.lastIndexOf("\n") + 1 };
    return content.toString("utf8", from, read.bytes).split("\n").slice(0, -1);
  };
}

/** The last lines of the server's log, and what reads those that come later. */
export function readServerLog({ home }: Client, tail = DEFAULT_TAIL) {
  ensurePrivateFolder(home.root);
  const newLines = lineReader(home.serverLog);
  const all = newLines();
  return { lines: all.slice(Math.max(0, all.length - tail)), newLines };
}

export async function ensureServer(client: Client) {
  const started = !(await client.isRunning());
  return { ...(await client.call("server.status", {})), started };
}

/** Resolves once the server's process has gone. */
export async function stopServer(client: Client): Promise<{ stopped: boolean; pid?: number }> {
  const connection = await client.connectIfRunning();
  if (!connection) return { stopped: false };
  const gone = new Promise((resolve) => connection.socket.once("close", resolve));
  const result = (await connection.request(client.frame("server.stop", {}))) as Output<"server.stop">;
  connection.socket.ref();
  await gone;
  return { ...result, stopped: true };
}
