import { useMemo, useState } from "preact/hooks";
import { type ApprovalInput, api, type ViewerSession } from "../api.js";
import { Icon } from "../icons.js";
import { apartFromOffline, LIVE_MS, useLoad } from "../load.js";
import { Await, Badge, Notice, Risk } from "../parts.js";
import { href, Link, type PageRoute, useOpenedPane } from "../router.js";
import { Steps } from "../trail/steps.js";
import { LongText } from "../values/block.js";
import { Text } from "../values/text.js";
import { holdsInvisible, Value } from "../values/value.js";
import { Decision } from "./decision.js";
import { Asker, Facts, Votes } from "./facts.js";
import { Standing, troubleOf } from "./status.js";

export function Input({ input }: { input: ApprovalInput }) {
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
  const copy = async () =>
    navigator.clipboard.writeText(location.origin + href(`/approvals/${encodeURIComponent(id)}`));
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

function Activity({ id, correlationId }: { id: string; correlationId?: string }) {
  const activity = useLoad(id, (signal) => api.approvals.activity({ id }, { signal }), 2 * LIVE_MS);
  if (!activity.data?.length) return null;
  return (
    <section>
      <h2>
        Activity
        {correlationId && <Link to={href("/timeline", { correlationId })}>All with this correlation id</Link>}
      </h2>
      <Await of={apartFromOffline(activity)}>{(events) => <Steps events={events} />}</Await>
    </section>
  );
}

interface RequestProps {
  id: string;
  session: ViewerSession;
  backHref: string;
  /** The search and the page that "Next request" stays within. */
  listQuery: PageRoute["query"];
}

export function Request({ id, session, backHref, listQuery }: RequestProps) {
  const detail = useLoad(id, (signal) => api.approvals.get({ id }, { signal }), LIVE_MS);
  const input = useLoad(id, (signal) => api.approvals.input({ id }, { signal }));
  const trouble = detail.data && troubleOf(detail.data);
  return (
    <article class="request" aria-label="Request" {...useOpenedPane()}>
      <Link class="button subtle back" to={backHref} back>
        <Icon name="back" /> Inbox
      </Link>
      <Await of={apartFromOffline(detail)}>
        {(approval) => (
          <>
            <div class="request-body">
              <header>
                <div class="badges">
                  <Standing approval={approval} />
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
              {trouble && (
                <Notice tone="bad">
                  <Text text={trouble} />
                </Notice>
              )}
              <Asker {...approval} />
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
              <Facts approval={approval} />
              <Votes decisions={approval.decisions} />
              {session.hasTrail && <Activity id={id} correlationId={approval.correlationId} />}
            </div>
            <Decision approval={approval} input={input} viewerId={session.viewer.id} listQuery={listQuery} />
          </>
        )}
      </Await>
    </article>
  );
}
