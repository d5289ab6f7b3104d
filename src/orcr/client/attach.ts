import { spawn } from "node:child_process";
import { once } from "node:events";
import { withoutMarkers } from "../system/markers.js";
import type { Client } from "./client.js";

/** Shows an agent's pane in this terminal until the person leaves it, holding a lease all the while. */
export async function attachToAgent(client: Client, target: string, takeover = false) {
  const { uuid, path, argv, lease, heartbeat_ms } = await client.call("agent.attach", { target, takeover });
  // A missed beat only risks the lease, and an error would be printed over the pane.
  const beat = (release?: true) => client.call("agent.heartbeat", { target: uuid, lease, release }).catch(() => {});
  const timer = setInterval(() => void beat(), heartbeat_ms);
  try {
    const [program = "", ...args] = argv;
    const env = { ...withoutMarkers(client.env), TERM: client.env.TERM };
    const [code] = await once(spawn(program, args, { stdio: "inherit", env }), "exit");
    return { uuid, path, exit_code: (code ?? 1) as number };
  } finally {
    clearInterval(timer);
    await beat(true);
  }
}
