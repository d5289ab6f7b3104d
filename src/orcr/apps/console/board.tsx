// Tasks in a column for each status. What needs the owner comes first.
import type { Task } from "../../contract/schemas/task.js";
import { cellsOf } from "../fleet/cells.js";
import { ofTask } from "../fleet/model.js";
import { useRead } from "./api.js";
import type { PageFeed } from "./feed.js";
import { addressOf, FleetHeader, toneOf, When } from "./frame.js";
import { Empty, Link, Text, useFold } from "./kit.js";

const COLUMNS = { ready: "Ready to land", failed: "Failed", running: "Running", waiting: "Waiting", landed: "Landed" };

function Card({ task }: { task: Task }) {
  const item = ofTask(task);
  const { path, reason, agent, attempts, max_attempts, status_at } = task;
  const to = addressOf(item);
  return (
    <Link
      current={to === location.pathname}
      class={`ticket card ${toneOf(cellsOf({ item, below: {} }).look[1])}`}
      to={to}
    >
      <strong>
        <Text text={path} />
      </strong>
      {reason && (
        <span class="gist">
          <Text text={reason} />
        </span>
      )}
      <span class="quiet">
        {agent} · {attempts > 1 && `attempt ${attempts} of ${max_attempts} · `}
        <When time={status_at} />
      </span>
    </Link>
  );
}

function Column({ title, tasks }: { title: string; tasks: Task[] }) {
  const { shown, more } = useFold(tasks.length, "task", 12, 100);
  return (
    <section class={tasks.length > 0 ? "column" : "column bare"} aria-label={title}>
      <h2>
        {title} <span class="quiet">{tasks.length}</span>
      </h2>
      {tasks.slice(0, shown).map((task) => (
        <Card key={task.id} task={task} />
      ))}
      {more}
    </section>
  );
}

export function Board({ feed }: { feed: PageFeed }) {
  // The model drops a task soon after it lands, so this keeps those that landed while the board was open.
  const stored = useRead("task.ls", { status: "landed" }, 30_000).data?.tasks;
  const live = [...feed.model.items.values()].flatMap((item) => (item.kind === "task" ? item.task : []));
  const tasks = [...new Map([...(stored ?? []), ...live].map((task) => [task.id, task])).values()];
  function tasksIn(status: string) {
    const found = tasks.filter((task) => task.status === status);
    return status === "landed" ? found.sort((a, b) => b.status_at.localeCompare(a.status_at)) : found;
  }
  return (
    <div class="overview">
      <FleetHeader current="tasks" />
      {stored && tasks.length === 0 ? (
        <Empty icon="catalogue" title="No tasks">
          A task gets an agent in a worktree of its own, and ends as a checked commit. Add one with New.
        </Empty>
      ) : (
        <div class="board">
          {Object.entries(COLUMNS).map(([status, title]) => (
            <Column key={status} title={title} tasks={tasksIn(status)} />
          ))}
        </div>
      )}
    </div>
  );
}
