import { spawn } from "node:child_process";
import { onTestFinished, vi } from "vitest";
import { root } from "../../support/docs.js";

/** Starts what `npm run serve` starts. `printed` waits for a pattern in its output, and gives the groups. */
export async function startShop() {
  const args = ["--import", "tsx", "examples/support/serve.ts", "--port", "0"];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const printed = (pattern) =>
    vi.waitFor(() => pattern.exec(output)?.slice(1) ?? Promise.reject(new Error(`${pattern} is not in: ${output}`)), {
      timeout: 45_000,
    });
  const [url, token] = await printed(
    /claude mcp add --transport http shop (\S+) --header "Authorization: Bearer (\w+)"/,
  );

  /** Sends the request that the server printed for the manager. */
  async function approve(as) {
    const [managerToken, link] = await printed(/curl -X POST -H "Authorization: Bearer (\w+)" (\S+)\n/);
    return (await fetch(link, { method: "POST", headers: { authorization: `Bearer ${as ?? managerToken}` } })).status;
  }
  return { url, token, printed, approve };
}
