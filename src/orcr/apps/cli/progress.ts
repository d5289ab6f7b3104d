import { formatDuration } from "../../../duration.js";
import type { Agent } from "../../contract/schemas/agent.js";
import { note } from "./output.js";

const CLEAR_LINE = "\r\x1b[2K";

/** Runs a wait, telling standard error of each approval or pause that holds it up and, on a terminal, how it is going. */
export async function withProgress<Result>(
  work: (onProgress: (agent: Agent, left: number) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  const began = Date.now();
  const announced = new Set<string>();
  let state = "waiting";
  let shown = false;
  const clear = () => shown && stderr.write(CLEAR_LINE);
  const draw = () => {
    shown = true;
    stderr.write(CLEAR_LINE + `${formatDuration(Date.now() - began)}  ${state}`.slice(0, (stderr.columns || 80) - 1));
  };
  const timer = stderr.isTTY ? setInterval(draw, 1000) : undefined;

  try {
    return await work(({ path, status, approval_id, held, retry_at, blocked_detail }, left) => {
      state = `${path} is ${status}${left > 1 ? `; ${left} agents to go` : ""}`;
      const pause = retry_at ? blocked_detail : held;
      const news = approval_id
        ? `${path} is waiting for an approval. See it with: orcr approval show ${approval_id}`
        : pause && `${path}: ${pause}`;
      if (!news || announced.has(news)) return;
      announced.add(news);
      clear();
      note(news);
    });
  } finally {
    clearInterval(timer);
    clear();
  }
}
