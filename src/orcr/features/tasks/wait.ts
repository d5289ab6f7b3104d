import type { OrcrEvent } from "../../contract/events.js";
import type { TaskWaitEvent } from "../../contract/schemas/task.js";
import type { EventLog } from "../../system/store/events.js";
import { runAt } from "../../system/timers.js";
import type { TaskRecord } from "./record.js";
import type { TaskRepository } from "./repository.js";

const isEnd = (status: string) => status === "landed" || status === "failed";

/** Each change of status among the tasks, and `wait.done` once neither they nor what they wait for can move. */
export async function* followTasks(
  repository: TaskRepository,
  events: EventLog,
  records: TaskRecord[],
  timeoutMs: number | undefined,
  gone: AbortSignal,
): AsyncGenerator<TaskWaitEvent> {
  const ids = records.map(({ id }) => id);
  // `prune` may delete these before the rest are done.
  const ended = new Map(
    records.filter(({ phase }) => isEnd(phase)).map((record) => [record.id, repository.view(record)]),
  );
  const concerned = repository.withNeeds(ids);
  const findMoving = () => repository.moving().findLast((id) => concerned.has(id));
  const late = new AbortController();
  const cancelTimeout = timeoutMs === undefined ? undefined : runAt(Date.now() + timeoutMs, () => late.abort());
  const isNews = (event: OrcrEvent) =>
    (event.type === "task.status" || event.type === "task.removed") && concerned.has(event.task.id);
  // One task that moves is reason enough to go on, so the rest are looked at only when that one changes.
  let witness = findMoving();
  try {
    for await (const event of witness ? events.follow(events.seq, isNews, AbortSignal.any([gone, late.signal])) : []) {
      if (!("task" in event)) continue;
      if (isEnd(event.task.status)) ended.set(event.task.id, event.task);
      else ended.delete(event.task.id);
      yield { type: "wait.progress", task: event.task };
      if (event.task.id === witness) witness = findMoving();
      if (!witness) break;
    }
  } catch (error) {
    if (!late.signal.aborted) throw error;
  } finally {
    cancelTimeout?.();
  }
  const tasks = ids.flatMap((id) => {
    const record = repository.get(id);
    return record ? repository.view(record) : (ended.get(id) ?? []);
  });
  const all_ok = tasks.length === ids.length && tasks.every(({ status }) => status === "ready" || status === "landed");
  yield { type: "wait.done", result: { tasks, all_ok, timed_out: findMoving() !== undefined && late.signal.aborted } };
}
