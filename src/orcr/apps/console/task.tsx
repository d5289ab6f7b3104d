import type { TaskDetails } from "../../contract/schemas/task.js";
import { ofTask } from "../fleet/model.js";
import { call, RARELY_MS, useRead } from "./api.js";
import { Confirmed, useActing } from "./controls.js";
import type { PageFeed } from "./feed.js";
import { at, Heading, Opening, StatusBadge } from "./frame.js";
import { Link, LongText, navigate, Text } from "./kit.js";
import { Printed, Report } from "./report.js";
import { Work } from "./work.js";

/** The diff is what the owner has come for. */
const PROMPT_SHOWN = 240;

function Intro({ task }: { task: TaskDetails }) {
  const { prompt, problem, reason, status, check, check_output, commit, branch } = task;
  const standing = reason ?? (commit && `It landed on ${branch} as ${commit.slice(0, 8)}.`);
  return (
    <>
      <p class="prose answer card">
        <LongText text={prompt} first={PROMPT_SHOWN} />
      </p>
      {problem && status !== "running" ? (
        <Report tone="bad" text={problem} />
      ) : (
        standing && (
          <p class="notice plain">
            <Text text={standing} />
          </p>
        )
      )}
      {check && (
        <p class="quiet">
          {status === "ready" || status === "landed" ? "It passed the check" : "Its check is"}{" "}
          <code class="string">
            <Text text={check} />
          </code>
        </p>
      )}
      {check_output && <Printed text={check_output} />}
    </>
  );
}

function OpenTask({ task }: { task: TaskDetails }) {
  const { path, status, agent, agent_id, branch, attempts, max_attempts, after, review } = task;
  const acting = useActing();
  const target = `/${path}`;
  const facts = [
    agent,
    `onto ${branch}`,
    attempts > 0 && `attempt ${attempts} of ${max_attempts}`,
    review && `reviewed by ${review}`,
    after.length > 0 && `after ${after.join(", ")}`,
  ];
  const remove = () => call("task.rm", { targets: [target] }).then(() => navigate(at("/tasks")));
  const sendBack = (comment: string) => call("task.revise", { target, comment });
  return (
    <>
      <Heading title={path} badge={<StatusBadge item={ofTask(task)} />} facts={facts}>
        {agent_id && (
          <Link class="button" to={at(`/agent/${agent_id}`)}>
            Its agent
          </Link>
        )}
        {status === "failed" && (
          <Confirmed
            acting={acting}
            deed={() => call("task.retry", { targets: [target] })}
            question={`Start ${path} afresh?`}
            detail="The work of the failed try is discarded."
          >
            Retry
          </Confirmed>
        )}
        <Confirmed
          acting={acting}
          deed={remove}
          question={`Remove the task ${path}?`}
          detail="Its agents end, and work that has not landed is discarded."
        >
          Remove
        </Confirmed>
      </Heading>
      <Work
        uuid={agent_id}
        path={path}
        version={task.status_at}
        acting={acting}
        intro={<Intro task={task} />}
        sendBack={status === "ready" || status === "failed" ? sendBack : undefined}
      />
    </>
  );
}

export function TaskView({ path, feed }: { path: string; feed: PageFeed }) {
  feed.focus = path;
  return (
    <Opening title={path} of={useRead("task.show", { target: `/${path}` }, RARELY_MS)}>
      {({ task }) => <OpenTask task={task} />}
    </Opening>
  );
}
