// One agent: what it says and shows, what it waits for, and what the owner can do with it.
import { useEffect, useState } from "preact/hooks";
import type { Agent } from "../../contract/schemas/agent.js";
import { blockedOn } from "../fleet/cells.js";
import { ofAgent, POOL_POLL_MS, placeOf } from "../fleet/model.js";
import { call, RARELY_MS, useRead } from "./api.js";
import { type Acting, Composer, Confirmed, Do, useActing } from "./controls.js";
import { Conversation, Pane } from "./conversation.js";
import type { PageFeed } from "./feed.js";
import { addressOf, at, Heading, Opening, Segments, StatusBadge } from "./frame.js";
import { Icon, Link, Notice, Text } from "./kit.js";
import { Questions } from "./questions.js";
import { Report } from "./report.js";
import { Work } from "./work.js";

function Obstacle({ agent, acting }: { agent: Agent; acting: Acting }) {
  const { uuid, questions, approval_id, blocked_kind, error } = agent;
  if (questions?.length)
    return <Questions key={JSON.stringify(questions)} target={uuid} questions={questions} acting={acting} />;
  if (approval_id) {
    return (
      <Link class="notice warn" to={at(`/request/${approval_id}`)}>
        <Icon name="warning" /> It waits for your approval. Review the request
      </Link>
    );
  }
  if (!blocked_kind) return error ? <Report tone="bad" text={error} /> : null;
  return (
    <Notice tone="warn">
      Blocked ({blocked_kind}): <Text text={blockedOn(agent) ?? ""} />
    </Notice>
  );
}

function Opened({ agent, tab, feed }: { agent: Agent; tab: string; feed: PageFeed }) {
  const { uuid: target, path, status, model, permissions, cwd, branch, pool } = agent;
  const acting = useActing();
  const task = [...feed.model.items.values()].find((item) => item.kind === "task" && item.task.agent_id === target);
  const tabs = ["conversation", "screen", ...(branch && !pool ? ["changes"] : [])];
  const facts = [agent.agent, model, permissions, placeOf(agent), branch ?? cwd];
  const hasEnded = status === "ended";
  async function sendBack(comment: string) {
    if (task) await call("task.revise", { target: `/${task.path}`, comment });
    else await call(hasEnded ? "agent.resume" : "agent.send", { target, prompt: comment });
    return "Sent back.";
  }
  return (
    <>
      <Heading title={path} badge={<StatusBadge item={ofAgent(agent)} />} facts={facts}>
        <Segments current={tab} names={tabs} to={(name) => at(`/agent/${target}`, { tab: name })} />
        {task && (
          <Link class="button" to={addressOf(task)}>
            Its task
          </Link>
        )}
        {(status === "working" || status === "blocked") && (
          <Do acting={acting} deed={() => call("agent.interrupt", { target })}>
            Interrupt
          </Do>
        )}
        {!hasEnded && (
          <Confirmed
            acting={acting}
            deed={() => call("agent.kill", { targets: [target] })}
            doing="Ending it…"
            question={`Kill ${path}?`}
            detail="It ends, with all its processes. Its answers stay readable."
          >
            Kill
          </Confirmed>
        )}
      </Heading>
      {tab === "changes" ? (
        <Work uuid={target} path={path} version={agent.status_at} acting={acting} sendBack={sendBack} />
      ) : (
        <>
          <div class="body from-end" key={tab}>
            <div>
              {tab === "screen" ? <Pane agent={agent} /> : <Conversation agent={agent} />}
              <Obstacle agent={agent} acting={acting} />
            </div>
          </div>
          <footer>
            {acting.report}
            {!hasEnded && (
              <Composer
                acting={acting}
                draft={target}
                label={status === "idle" || status === "parked" ? "Send a prompt" : "Queue a prompt"}
                verb="Send"
                send={(prompt) => call("agent.send", { target, prompt })}
              />
            )}
            {hasEnded && !pool && (
              <Composer
                acting={acting}
                draft={target}
                label="A prompt (optional)"
                verb="Resume"
                mayBeEmpty
                send={(prompt) => call("agent.resume", { target, prompt: prompt || undefined })}
              />
            )}
          </footer>
        </>
      )}
    </>
  );
}

export function AgentView({ uuid, tab = "conversation", feed }: { uuid: string; tab?: string; feed: PageFeed }) {
  const item = feed.model.items.get(uuid);
  const live = item?.kind === "agent" ? item.agent : undefined;
  // The model holds only what is active, or has just ended here. A pooled agent's changes come with no event.
  const [isPooled, setPooled] = useState(false);
  const stored = useRead("agent.get", { target: uuid }, isPooled ? POOL_POLL_MS : RARELY_MS);
  const agent = live && !(live.pool && stored.data) ? live : stored.data?.agent;
  useEffect(() => void (agent?.pool && setPooled(true)), [agent?.pool]);
  feed.focus = agent?.path;
  return (
    <Opening title="Agent" of={agent ? { data: agent } : { error: stored.error }}>
      {(known) => <Opened agent={known} tab={tab} feed={feed} />}
    </Opening>
  );
}
