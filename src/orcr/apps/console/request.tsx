// A tool call that waits for the owner, here or in a pool.
import { useMemo, useState } from "preact/hooks";
import type { Approval, RuleScope } from "../../contract/schemas/approval.js";
import { ruleText } from "../../contract/text.js";
import { isPooled } from "../fleet/model.js";
import { call, useRead } from "./api.js";
import { Guarded, Sheet, useActing, useDraft } from "./controls.js";
import type { PageFeed } from "./feed.js";
import { addressOf, at, Heading, Opening } from "./frame.js";
import {
  Badge,
  Icon,
  Input,
  inboxApi,
  Link,
  LongText,
  Notice,
  Standing,
  show,
  Text,
  troubleOf,
  useLoad,
} from "./kit.js";
import { Report } from "./report.js";

const EVERY_MS = 5000;
const ENDINGS: Record<string, string> = { consumed: "approved", rejected: "denied", cancelled: "withdrawn" };

function Call({ approval: { id, input, targets, reasons } }: { approval: Approval }) {
  const shown = useMemo(() => ({ value: show(input) }), [id]);
  return (
    <>
      {targets.length > 0 && (
        <Notice tone="warn">
          Real target: <Text text={targets.join(", ")} />
        </Notice>
      )}
      <Input input={shown} />
      {reasons.map((reason) => (
        <p key={reason} class="reason prose">
          <LongText text={reason} />
        </p>
      ))}
    </>
  );
}

function Pending({ approval, feed }: { approval: Approval; feed: PageFeed }) {
  const { id, path, uuid, status, tool, cwd, kind } = approval;
  const acting = useActing();
  const [reason, setReason] = useDraft(`deny ${id}`);
  const [isChoosing, setChoosing] = useState(false);
  const asker = feed.model.items.get(uuid);
  // Rules cover only tool calls, and only a machine's own owner saves them.
  const takesRules = !kind.includes(".") && !feed.model.isElsewhere(approval);
  const next = feed.model.needs().find(({ key }) => key !== id);
  function approve(always?: RuleScope) {
    setChoosing(false);
    return acting.run(async () => {
      const { rules = [] } = await call("approval.approve", { id, always });
      feed.pools.now();
      return ["Approved.", ...rules.map((rule) => `Saved ${ruleText(rule)}`)].join(" ");
    });
  }
  const deny = () =>
    acting.run(async () => {
      await call("approval.deny", { id, reason: reason.trim() || undefined });
      feed.pools.now();
      return "Denied.";
    });
  // The inbox knows what came of an approval, such as that a new rule then refused the call. It has no pooled ones.
  const mayHaveRun = status === "approved" || status === "consumed" || status === "cancelled";
  const { data: outcome } = useLoad(
    mayHaveRun && !isPooled(asker) ? id : undefined,
    (signal) => inboxApi.approvals.get({ id }, { signal }),
    EVERY_MS,
  );
  const trouble = outcome && troubleOf(outcome);
  const badge = outcome?.ending ? (
    <Standing approval={outcome} />
  ) : (
    <Badge tone={status === "pending" ? "warn" : "plain"}>{ENDINGS[status] ?? status}</Badge>
  );
  return (
    <>
      <Heading title={path} badge={badge} facts={[`asks for ${tool}`, cwd && `in ${cwd}`]} />
      <div class="body">
        <Call approval={approval} />
        {asker && <Link to={addressOf(asker)}>See the conversation</Link>}
      </div>
      <footer>
        {trouble ? <Report tone="bad" text={trouble} /> : acting.report}
        {status === "pending" ? (
          <>
            <textarea
              aria-label="Reason"
              placeholder="If you deny it, tell the agent why"
              rows={1}
              value={reason}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
            <div class="buttons">
              <Guarded class="danger" disabled={acting.isBusy} onPress={deny}>
                Deny
              </Guarded>
              {takesRules && (
                <button type="button" class="button" disabled={acting.isBusy} onClick={() => setChoosing(true)}>
                  Always allow…
                </button>
              )}
              <Guarded class="go" disabled={acting.isBusy} onPress={() => approve()}>
                Approve
              </Guarded>
            </div>
          </>
        ) : (
          <div class="buttons">
            <Link class="button" to={next ? addressOf(next) : at()}>
              {next ? "Next that needs you" : "Back to the fleet"} <Icon name="forward" />
            </Link>
          </div>
        )}
        {isChoosing && (
          <Sheet title="Always allow calls like this one?" onClose={() => setChoosing(false)}>
            <p class="quiet">
              This approves it, and saves the narrowest rule that covers it. orcr rule rm removes a rule.
            </p>
            <Guarded class="wide" onPress={() => approve("agent")}>
              For this agent
            </Guarded>
            <Guarded class="wide" onPress={() => approve("project")}>
              For its whole project
            </Guarded>
          </Sheet>
        )}
      </footer>
    </>
  );
}

export function RequestView({ id, feed }: { id: string; feed: PageFeed }) {
  const shown = useRead("approval.show", { id }, EVERY_MS);
  feed.focus = shown.data?.approval.path;
  return (
    <Opening title="Request" of={shown}>
      {({ approval }) => <Pending approval={approval} feed={feed} />}
    </Opening>
  );
}
