import { useMemo, useState } from "preact/hooks";
import type { ApprovalDetail, ApprovalInput, Page, TrailEvent } from "../../wire.js";
import { apiHref, LIVE_MS, useApi } from "../api.js";
import { fullTime, secondOf } from "../clock.js";
import { Icon } from "../icons.js";
import { Await, Badge, Notice, Risk, SURFACE_NAMES, Who } from "../parts.js";
import { href, Link } from "../router.js";
import { Steps } from "../trail/timeline.js";
import { LongText } from "../values/block.js";
import { Text } from "../values/text.js";
import { holdsInvisible, Value } from "../values/value.js";
import { Decision } from "./decision.js";
import { Status, TimeLeft } from "./status.js";

function Input({ input }: { input: ApprovalInput }) {
  // The request around it is drawn again each second, and an input may be megabytes.
  return useMemo(() => {
    if (input.mayBeWithheld) {
      return <Notice tone="warn">Nothing can be shown. Either no input was given, or it could not be redacted.</Notice>;
    }
    if (input.value === undefined) return <p class="quiet">This capability takes no input.</p>;
    return (
      <>
        {holdsInvisible(input.value) && (
          <Notice tone="warn">
            This input holds invisible or direction-changing characters, marked by their codes.
          </Notice>
        )}
        <div class="card input">
          <Value value={input.value} />
        </div>
      </>
    );
  }, [input]);
}

function CopyLink({ id }: { id: string }) {
  const [label, setLabel] = useState("Copy link");
  const copy = async () => navigator.clipboard.writeText(location.origin + href(`/approvals/${id}`));
  const onClick = () =>
    void copy().then(
      () => setLabel("Copied"),
      () => setLabel("Copy it from the address bar"),
    );
  return (
    <button type="button" class="button subtle" onClick={onClick}>
      <Icon name="link" /> {label}
    </button>
  );
}

function Facts({ approval }: { approval: ApprovalDetail }) {
  const { actor, surface, requestedAt, expiresAt, status, minApprovers, types, decisions } = approval;
  const approvals = decisions.filter((decision) => decision.status === "approved").length;
  return (
    <dl class="facts card">
      <div>
        <dt>Asked by</dt>
        <dd>
          <Who person={actor} />
        </dd>
      </div>
      <div>
        <dt>Through</dt>
        <dd>
          {SURFACE_NAMES[surface]} <span class="quiet">as {actor.kind}</span>
        </dd>
      </div>
      <div>
        <dt>Approvals</dt>
        <dd>
          {approvals} of {minApprovers}{" "}
          <span class="quiet">
            <Text text={types.join(", ")} />
          </span>
        </dd>
      </div>
      {status === "pending" || status === "approved" ? (
        <div>
          <dt>Expires</dt>
          <dd>
            <TimeLeft until={expiresAt} />
          </dd>
        </div>
      ) : (
        <div>
          <dt>Asked at</dt>
          <dd title={fullTime(requestedAt)}>{secondOf(requestedAt)}</dd>
        </div>
      )}
    </dl>
  );
}

function Votes({ decisions }: Pick<ApprovalDetail, "decisions">) {
  if (decisions.length === 0) return null;
  return (
    <section>
      <h2>Decisions</h2>
      {decisions.map(({ status, approver, comment, decidedAt }, index) => (
        <div key={index} class="vote card">
          <Status status={status} /> <Who person={approver} />
          <time class="quiet">{secondOf(decidedAt)}</time>
          {comment && (
            <p class="prose">
              <Text text={comment} />
            </p>
          )}
        </div>
      ))}
    </section>
  );
}

function Activity({ id, correlationId }: { id: string; correlationId?: string }) {
  const { data } = useApi<Page<TrailEvent>>(apiHref(`/approvals/${id}/events`), 2 * LIVE_MS);
  if (!data?.items.length) return null;
  return (
    <section>
      <h2>
        Activity
        {correlationId && <Link to={href("/timeline", { correlationId })}>All with this correlation id</Link>}
      </h2>
      <Steps events={data.items} />
    </section>
  );
}

interface RequestProps {
  /** Percent-encoded. */
  id: string;
  hasTrail: boolean;
  backHref: string;
  nextHref?: string;
}

export function Request({ id, hasTrail, backHref, nextHref }: RequestProps) {
  const detail = useApi<ApprovalDetail>(apiHref(`/approvals/${id}`), LIVE_MS);
  const input = useApi<ApprovalInput>(apiHref(`/approvals/${id}/input`));
  return (
    <article class="request" aria-label="Request">
      <Link class="button subtle back" to={backHref}>
        <Icon name="back" /> Inbox
      </Link>
      <Await of={{ data: detail.data, error: detail.data ? undefined : detail.error }}>
        {(approval) => (
          <>
            <div class="request-body">
              <header>
                <div class="badges">
                  <Status status={approval.status} />
                  <Risk risk={approval.risk} />
                  <Badge>side effect: {approval.sideEffect}</Badge>
                  <CopyLink id={id} />
                </div>
                <h1>
                  <Text text={approval.capabilityId} />
                </h1>
                <p class="quiet">
                  <Text text={approval.description ?? "This server does not have this capability."} />
                </p>
              </header>
              <Facts approval={approval} />
              <section>
                <h2>Why it needs approval</h2>
                {approval.reasons.map((reason) => (
                  <p key={reason} class="reason prose">
                    <LongText text={reason} />
                  </p>
                ))}
              </section>
              <section>
                <h2>Input</h2>
                <Await of={input}>{(loaded) => <Input input={loaded} />}</Await>
              </section>
              <Votes decisions={approval.decisions} />
              {hasTrail && <Activity id={id} correlationId={approval.correlationId} />}
            </div>
            <Decision
              id={id}
              approval={approval}
              isInputShown={input.data !== undefined}
              isInputSettled={!!(input.data ?? input.error)}
              nextHref={nextHref}
            />
          </>
        )}
      </Await>
    </article>
  );
}
