import { matcher } from "../../contract/paths.js";
import type { Task } from "../../contract/schemas/task.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import type { Need, TaskRecord } from "./record.js";
import { taskStatus, taskView } from "./record.js";
/** `needs` holds only what has not landed yet, and `due` marks the waiting tasks that have none of that left. */
export const TASKS_TABLES = `
  CREATE TABLE tasks (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL UNIQUE,
    provider TEXT NOT NULL,
    status TEXT NOT NULL,
    status_at INTEGER NOT NULL,
    due INTEGER NOT NULL,
    agent TEXT,
    reviewer TEXT,
    request_key TEXT UNIQUE,
    record TEXT NOT NULL
  );
  CREATE INDEX tasks_due ON tasks (provider, position) WHERE due;
  CREATE INDEX tasks_by_status ON tasks (status, status_at);
  CREATE INDEX tasks_by_agent ON tasks (agent) WHERE agent IS NOT NULL;
  CREATE INDEX tasks_by_reviewer ON tasks (reviewer) WHERE reviewer IS NOT NULL;
  CREATE TABLE task_needs (task TEXT NOT NULL, needs TEXT NOT NULL, PRIMARY KEY (task, needs)) WITHOUT ROWID;
  CREATE INDEX task_needs_by_need ON task_needs (needs)`;

const ANNOUNCED = 500;
const IS_DUE = "status = 'waiting' AND NOT EXISTS (SELECT 1 FROM task_needs WHERE task = tasks.id)";

/** Every task. Each write goes to the store with its event, and none reads the tasks that it does not concern. */
export class TaskRepository {
  constructor(
    private readonly store: Store,
    private readonly events: EventLog,
    private readonly whyHeld: (record: TaskRecord) => string | undefined,
  ) {}

  get = (id: string) => this.#where("id = ?", id)[0];
  at = (path: string) => this.#where("path = ?", path)[0];
  byRequest = (key: string) => this.#where("request_key = ?", key)[0];
  /** The task whose agent or reviewer this is. */
  of = (agent: string) => this.#where("agent = ?1 OR reviewer = ?1", agent)[0];
  unlanded = () => this.#where("status IN ('waiting', 'running', 'ready', 'failed') ORDER BY position");
  started = () => this.#where("status IN ('running', 'ready', 'failed') ORDER BY position");
  endedBefore = (time: number) =>
    this.#where("status IN ('landed', 'failed') AND status_at < ? ORDER BY position DESC", time);
  dependents = (id: string) => this.#where("id IN (SELECT task FROM task_needs WHERE needs = ?)", id);

  matching(pattern: string): TaskRecord[] {
    const matches = matcher(pattern);
    // GLOB's star also crosses slashes, so it only narrows the search.
    return this.#where("path GLOB ? ORDER BY position", pattern).filter(({ path }) => matches(path));
  }

  /** For each provider, the oldest task that could start. Oldest first. */
  firstDue(): TaskRecord[] {
    const first =
      "SELECT position, provider FROM tasks INDEXED BY tasks_due WHERE due AND provider > ? ORDER BY provider, position LIMIT 1";
    const found: { position: number; provider: string }[] = [];
    for (
      let next = this.store.get<(typeof found)[number]>(first, "");
      next;
      next = this.store.get(first, next.provider)
    )
      found.push(next);
    return found
      .sort((a, b) => a.position - b.position)
      .flatMap(({ position }) => this.#where("position = ?", position));
  }

  /** The oldest task that could start and that passes `test`. It reads them all, but only their names. */
  findDue(test: (task: Pick<TaskRecord, "id" | "path" | "provider">) => boolean): TaskRecord | undefined {
    const due = "SELECT id, path, provider FROM tasks INDEXED BY tasks_due WHERE due ORDER BY position";
    const found = this.store.all<Parameters<typeof test>[0]>(due).find(test);
    return found && this.get(found.id);
  }

  /** A hold has begun or ended. Watchers are told of the tasks that run, and of the first that could. */
  announceHolds(): void {
    const concerned = this.#where(`status = 'running' OR due ORDER BY due, position LIMIT ${ANNOUNCED}`);
    this.store.transaction(() => this.#announce(concerned));
  }

  /** These tasks, and all that they still wait for, directly or not. */
  withNeeds(ids: string[]): Set<string> {
    const closure = `WITH RECURSIVE wanted (id) AS (
      SELECT value FROM json_each(?) UNION SELECT needs FROM task_needs JOIN wanted ON task = wanted.id) SELECT id FROM wanted`;
    return new Set(this.store.all<{ id: string }>(closure, JSON.stringify(ids)).map(({ id }) => id));
  }

  /** The ids of the tasks that run or could start. Those that will go on longest come last. */
  moving(): string[] {
    const moving =
      "SELECT id FROM tasks WHERE status = 'running' UNION ALL SELECT id FROM tasks INDEXED BY tasks_due WHERE due";
    return this.store.all<{ id: string }>(moving).map(({ id }) => id);
  }

  view(record: TaskRecord): Task {
    const needs = "SELECT path, status FROM task_needs JOIN tasks ON id = needs WHERE task = ? ORDER BY position";
    return taskView(record, () => this.store.all<Need>(needs, record.id), this.whyHeld(record));
  }

  add(record: TaskRecord, after: TaskRecord[], requestKey?: string): void {
    const { id, path, provider, statusAt } = record;
    const needs = after.filter(({ phase }) => phase !== "landed");
    this.store.transaction(() => {
      for (const need of needs) this.store.run("INSERT OR IGNORE INTO task_needs VALUES (?, ?)", id, need.id);
      this.store.run(
        "INSERT INTO tasks (id, path, provider, status, status_at, due, request_key, record) VALUES (?, ?, ?, 'waiting', ?, ?, ?, ?)",
        ...[id, path, provider, statusAt, Number(needs.length === 0), requestKey ?? null, JSON.stringify(record)],
      );
      this.events.add({ type: "task.created", path, task: this.view(record) });
    });
  }

  /** Does nothing to a task that has been removed. */
  update(id: string, patch: Partial<TaskRecord>): void {
    const before = this.get(id);
    if (!before) return;
    const [previous, status] = [taskStatus(before), taskStatus({ ...before, ...patch })];
    const record = { ...before, ...patch, ...(status !== previous && { statusAt: Date.now() }) };
    this.store.transaction(() => {
      this.store.run(
        "UPDATE tasks SET status = ?, status_at = ?, agent = ?, reviewer = ?, record = ? WHERE id = ?",
        ...[status, record.statusAt, record.agent ?? null, record.reviewer ?? null, JSON.stringify(record), id],
      );
      this.store.run(`UPDATE tasks SET due = ${IS_DUE} WHERE id = ?`, id);
      const about = { path: record.path, task: this.view(record) };
      this.events.add(
        status === previous ? { type: "task.updated", ...about } : { type: "task.status", ...about, previous },
      );
      if (status === "landed") this.#release(id);
      else if ([status, previous].includes("failed")) this.#announce(this.dependents(id));
    });
  }

  remove(record: TaskRecord): void {
    this.store.transaction(() => {
      this.events.add({ type: "task.removed", path: record.path, task: this.view(record) });
      this.store.run("DELETE FROM task_needs WHERE task = ?", record.id);
      this.store.run("DELETE FROM tasks WHERE id = ?", record.id);
    });
  }

  #release(id: string): void {
    const waiting = this.store.all<{ task: string }>("DELETE FROM task_needs WHERE needs = ? RETURNING task", id);
    for (const { task } of waiting) this.store.run(`UPDATE tasks SET due = ${IS_DUE} WHERE id = ?`, task);
  }

  /** Their reasons have changed. */
  #announce(records: TaskRecord[]): void {
    for (const record of records) this.events.add({ type: "task.updated", path: record.path, task: this.view(record) });
  }

  #where(condition: string, ...values: (string | number)[]): TaskRecord[] {
    return this.store.records(`SELECT record FROM tasks WHERE ${condition}`, ...values);
  }
}
