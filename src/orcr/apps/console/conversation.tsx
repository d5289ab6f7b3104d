// An agent's prompts, tool calls and answers, and its screen.
import { useRef } from "preact/hooks";
import type { Agent, Turn, TurnCall } from "../../contract/schemas/agent.js";
import { POOL_POLL_MS } from "../fleet/model.js";
import { call, RARELY_MS, useRead } from "./api.js";
import { When } from "./frame.js";
import { Await, LongText, refresh, ShowMore, Text, useLatest, useLoad } from "./kit.js";
import { withoutColours } from "./report.js";

const TURNS_AT_ONCE = 20;
const CALLS_SHOWN = 5;
const BUSY_SCREEN_MS = 1000;
const STILL_SCREEN_MS = 5000;

const STATES: Partial<Record<Turn["state"], string>> = {
  pending: "Waits its turn",
  delivering: "Being sent…",
  working: "Working…",
  interrupted: "Interrupted",
  failed: "Failed",
  unanswered: "No answer could be read",
  refused: "Refused by a hook",
  steered: "Joined the open turn",
  dropped: "The agent ended before it took this",
};

function Calls({ calls }: { calls: TurnCall[] }) {
  const { latest, earlier } = useLatest(calls, "call", CALLS_SHOWN);
  return (
    <div class="calls">
      {earlier}
      {latest.map(({ number, tool, summary }) => (
        <code key={number}>
          <strong>
            <Text text={tool} />
          </strong>{" "}
          <Text text={summary} />
        </code>
      ))}
    </div>
  );
}

const Said = ({ text, look }: { text: string; look: string }) => (
  <p class={`prose ${look}`}>
    <LongText text={text} />
  </p>
);

function Exchange({ turn, isBlocked }: { turn: Turn; isBlocked: boolean }) {
  const { prompt, calls = [], remarks = [], response, refusal, state, created_at, ended_at } = turn;
  const words = state === "working" && isBlocked ? "Waiting for you" : STATES[state];
  return (
    <li class="turn">
      <Said text={prompt} look="prompt" />
      {calls.length > 0 && <Calls calls={calls} />}
      {remarks.map((remark, index) => (
        <Said key={index} text={remark} look="quiet" />
      ))}
      {(response || refusal) && <Said text={response || refusal || ""} look="answer card" />}
      <p class="state quiet">
        {words && `${words} · `}
        <When time={ended_at ?? created_at} />
      </p>
    </li>
  );
}

export function Conversation({ agent }: { agent: Agent }) {
  // Not part of the subject, so that what is being read stays in place while more is fetched.
  const wanted = useRef(TURNS_AT_ONCE);
  async function read(signal: AbortSignal) {
    const count = wanted.current;
    const { turns, truncated } = await call("agent.logs", { target: agent.uuid, tail: count + 1 }, signal);
    return { turns: turns.slice(-count), truncated, hasEarlier: turns.length > count };
  }
  function showEarlier() {
    wanted.current += TURNS_AT_ONCE;
    refresh();
  }
  return (
    <Await of={useLoad(agent.uuid, read, agent.pool ? POOL_POLL_MS : RARELY_MS)}>
      {({ turns, truncated, hasEarlier }) => (
        <ol class="turns">
          {turns.length === 0 && <li class="none quiet">It has had no prompt.</li>}
          {truncated && <li class="none quiet">Older turns do not fit.</li>}
          {hasEarlier && (
            <li>
              <ShowMore onClick={showEarlier}>earlier turns</ShowMore>
            </li>
          )}
          {turns.map((turn) => (
            <Exchange key={turn.id} turn={turn} isBlocked={agent.status === "blocked"} />
          ))}
        </ol>
      )}
    </Await>
  );
}

export const Terminal = ({ text, otherwise }: { text: string; otherwise: string }) =>
  text.trim() ? (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls sideways, which a keyboard must be able to do.
    <pre class="terminal" tabIndex={0}>
      <Text text={withoutColours(text).trimEnd()} />
    </pre>
  ) : (
    <p class="none quiet">{otherwise}</p>
  );

export function Pane({ agent: { uuid, status, pool, last_screen } }: { agent: Agent }) {
  const hasPane = status !== "ended" && status !== "queued";
  const everyMs = !pool && (status === "working" || status === "starting") ? BUSY_SCREEN_MS : STILL_SCREEN_MS;
  const screen = useRead("agent.screen", hasPane ? { target: uuid } : undefined, everyMs);
  return (
    <Await of={hasPane ? screen : { data: { text: last_screen ?? "" } }}>
      {({ text }) => <Terminal text={text.replace(/\n(?:[ \t]*\n){2,}/g, "\n\n")} otherwise="It has no screen now." />}
    </Await>
  );
}
