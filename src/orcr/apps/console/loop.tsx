// A loop or one of its runs, with its log.
import { until } from "../fleet/cells.js";
import { hasEnded } from "../fleet/model.js";
import { call, RARELY_MS, useRead } from "./api.js";
import { Confirmed, Do, useActing } from "./controls.js";
import { Terminal } from "./conversation.js";
import type { PageFeed } from "./feed.js";
import { Heading, StatusBadge } from "./frame.js";
import { Await } from "./kit.js";

const LOG_LINES = 200;
const BUSY_MS = 1000;

export function LoopView({ path, feed }: { path: string; feed: PageFeed }) {
  const [name = "", run] = path.split("/");
  const item = [...feed.model.items.values()].findLast(
    (found) => found.path === path && ["loop", "run"].includes(found.kind),
  );
  const loop = item?.kind === "loop" && !hasEnded(item) ? item.loop : undefined;
  const isBusy = feed.model.isBusy(item);
  const logs = useRead("loop.logs", { name, run, tail: LOG_LINES }, isBusy ? BUSY_MS : RARELY_MS);
  const acting = useActing();
  feed.focus = path;
  const facts = loop && [
    loop.cron ?? loop.once_at,
    loop.next_fire_at && `next in ${until(loop.next_fire_at)}`,
    loop.argv.join(" "),
  ];
  const isPaused = loop?.status === "paused";
  return (
    <>
      <Heading title={path} badge={item && <StatusBadge item={item} />} facts={facts}>
        {loop && (
          <>
            <Confirmed
              class="primary"
              acting={acting}
              deed={() => call("loop.run.start", { name })}
              question={`Run ${name} now?`}
              detail="Its schedule stays as it is."
            >
              Run now
            </Confirmed>
            <Do acting={acting} deed={() => call(isPaused ? "loop.resume" : "loop.pause", { names: [name] })}>
              {isPaused ? "Resume" : "Pause"}
            </Do>
          </>
        )}
        {isBusy && (
          <Confirmed
            acting={acting}
            deed={() => call("loop.run.stop", { name, id: run })}
            question={run ? `Stop ${path}?` : `Stop the runs of ${name}?`}
            detail="The processes and agents that were started end too."
          >
            Stop
          </Confirmed>
        )}
      </Heading>
      <div class="body from-end">
        <div>
          <Await of={logs}>
            {({ lines }) => (
              <Terminal text={lines.map(({ text }) => text).join("\n")} otherwise="Nothing has been printed." />
            )}
          </Await>
        </div>
      </div>
      <footer>{acting.report}</footer>
    </>
  );
}
