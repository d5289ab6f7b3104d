import type { OrcrEvent } from "../../contract/events.js";
import type { TaskWaitEvent } from "../../contract/schemas/task.js";
import type { EventLog } from "../../system/store/events.js";
import { runAt } from "../../system/timers.js";
import type { TaskRepository } from "./repository.js";
/** Each change of status among the tasks, and `wait.done` once neither they nor what they wait for can move. */
export async function* followTasks(
  repository: TaskRepository,
  events: EventLog,
  ids: string[],
  timeoutMs: number | undefined,
  gone: AbortSignal,
): AsyncGenerator<TaskWaitEvent> {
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
      yield { type: "wait.progress", task: event.task };
      if (event.task.id === witness) witness = findMoving();
      if (!witness) break;
    }
  } catch (error) {
    if (!late.signal.aborted) throw error;
  } finally {
    cancelTimeout?.();
  }
  const tasks = ids.flatMap((id) => repository.get(id) ?? []).map((record) => repository.view(record));
  const all_ok = tasks.length === ids.length && tasks.every(({ status }) => status === "ready" || status === "landed");
  yield { type: "wait.done", result: { tasks, all_ok, timed_out: findMoving() !== undefined && late.signal.aborted } };
}
