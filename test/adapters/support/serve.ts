import { spawn } from "node:child_process";
import { onTestFinished, vi } from "vitest";
import { root } from "../../support/docs.js";

/** Starts what `npm run serve` starts. `printed` waits for a pattern in its output, and gives the groups. */
export async function startShop({ store = ":memory:" } = {}) {
  const args = ["--import", "tsx", "examples/support/serve.ts", "--port", "0", "--store", store];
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

  /** Approves the first request through the console, as its page would. */
  async function approve(as) {
    const [site, id, managerToken] = await printed(/Waiting for the manager: (\S+)\/approvals\/(\S+)\?token=(\w+)\n/);
    const response = await fetch(`${site}/api/approvals/decide`, {
      method: "POST",
      headers: { "content-type": "application/json", cookie: `shop_${new URL(site).port}=${as ?? managerToken}` },
      body: JSON.stringify({ json: { id, status: "approved" } }),
    });
    return response.status;
  }
  return { url, token, printed, approve, child };
}
