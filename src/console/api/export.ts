import { z } from "zod";
import { printable } from "../../inventory/printable.js";
import { refusal, SAFETY_HEADERS } from "../http.js";
import type { Viewer } from "../viewer.js";
import { eventsOf, queryOf, trailFilter } from "./events.js";

/** Reads only as fast as the download goes. A failure part-way breaks the download, so that it never looks whole. */
export async function exportEvents(viewer: Viewer, parameters: URLSearchParams): Promise<Response> {
  const filter = trailFilter.safeParse(Object.fromEntries([...parameters].filter(([, value]) => value !== "")));
  if (!filter.success) throw refusal("BAD_REQUEST", z.prettifyError(filter.error));
  const batches = viewer.scan(eventsOf(viewer, { ...queryOf(viewer, filter.data), order: "oldest" }), {
    budget: Infinity,
  });
  async function nextLines(): Promise<Buffer | undefined> {
    for (let batch = await batches.next(); !batch.done; batch = await batches.next()) {
      const lines = batch.value.items.map((event) => `${printable(JSON.stringify(event))}\n`);
      if (lines.length > 0) return Buffer.from(lines.join(""));
    }
  }
  // Read before answering, so that a bad filter or a store that is down gets its own status.
  const first = await nextLines();
  const send = (controller: ReadableStreamDefaultController, lines?: Buffer) =>
    lines ? controller.enqueue(lines) : controller.close();
  const body = new ReadableStream({
    start: (controller) => send(controller, first),
    async pull(controller) {
      const lines = await nextLines().catch((error) => {
        if (!viewer.request.signal.aborted) viewer.site.report("An export failed", error.cause ?? error);
        throw error;
      });
      send(controller, lines);
    },
    cancel: async () => void (await batches.return()),
  });
  const name = `audit-${viewer.runtime.now().toISOString().slice(0, 10)}.jsonl`;
  const download = { "content-type": "application/jsonl", "content-disposition": `attachment; filename="${name}"` };
  return new Response(body, { headers: { ...SAFETY_HEADERS, ...download } });
}
