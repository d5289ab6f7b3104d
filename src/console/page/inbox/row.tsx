import type { ApprovalSummary } from "../api.js";
import { ago, fullTime, now } from "../clock.js";
import { Risk, Tenant, Who } from "../parts.js";
import { Link } from "../router.js";
import { Text } from "../values/text.js";
import { prospectOf, Standing, TimeLeft, troubleOf, verdictOf } from "./status.js";

const Votes = ({ decisions }: Pick<ApprovalSummary, "decisions">) => (
  <>
    {decisions.map((vote, index) => (
      <span key={index} class="clip whole quiet">
        {verdictOf(vote)} by <Who person={vote.approver} />
        {vote.comment && [": ", <Text key="comment" text={vote.comment.slice(0, 200).toWellFormed()} />]}
      </span>
    ))}
  </>
);

export function Row({ approval, current, to }: { approval: ApprovalSummary; current: boolean; to: string }) {
  const { capabilityId, actor, preview, facts, risk, status, expiresAt, decisions, approvals, minApprovers } = approval;
  const { endedAt = approval.requestedAt } = approval;
  const trouble = troubleOf(approval);
  const prospect = prospectOf(approval);
  return (
    <li>
      <Link class="row" to={to} current={current}>
        <strong class="clip">
          <Text text={capabilityId} />
        </strong>
        {status === "pending" ? <Risk risk={risk} /> : <Standing approval={approval} />}
        <code class="clip whole preview">
          <Text text={preview} />
        </code>
        {facts.map(({ name, text }) => (
          <span key={name} class="whole">
            <span class="quiet">{name}</span> <Text text={text} />
          </span>
        ))}
        <span class="by">
          <Who person={actor} />
          <Tenant of={actor} />
        </span>
        {status === "pending" ? (
          <span class="quiet">
            {minApprovers > 1 && `${approvals} of ${minApprovers} · `}
            <TimeLeft until={expiresAt} />
          </span>
        ) : (
          <time class="quiet" title={fullTime(endedAt)}>
            {ago(now() - endedAt)}
          </time>
        )}
        <Votes decisions={decisions} />
        {trouble && (
          <span class="whole trouble">
            <Text text={trouble} />
          </span>
        )}
        {prospect && <span class="whole">{prospect}</span>}
      </Link>
    </li>
  );
}
