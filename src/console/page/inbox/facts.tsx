import type { ApprovalDetail } from "../api.js";
import { fullTime, secondOf } from "../clock.js";
import { SURFACE_NAMES, Tenant, Who } from "../parts.js";
import { Text } from "../values/text.js";
import { TimeLeft, Verdict } from "./status.js";

/** Kept short, so that on a phone the input still starts above the buttons. */
export const Asker = ({ actor, facts }: ApprovalDetail) => (
  <dl class="asker">
    <div>
      <dt>Asked by</dt>
      <dd>
        <Who person={actor} />
        <Tenant of={actor} />
      </dd>
    </div>
    {facts.map(({ name, text }) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>
          <Text text={text} />
        </dd>
      </div>
    ))}
  </dl>
);

export function Facts({ approval }: { approval: ApprovalDetail }) {
  const { actor, surface, requestedAt, expiresAt, status, minApprovers, types } = approval;
  const { approvals, needsConfirmation, isConfirmed } = approval;
  return (
    <dl class="facts card">
      <div>
        <dt>Through</dt>
        <dd>
          {SURFACE_NAMES[surface]} <span class="quiet">as {actor.kind}</span>
        </dd>
      </div>
      <div>
        <dt>Approvals</dt>
        <dd>
          {[
            minApprovers > 0 && `${approvals} of ${minApprovers}`,
            needsConfirmation && `${isConfirmed ? "confirmed" : "not confirmed"} by the requester`,
          ]
            .filter(Boolean)
            .join(", ")}{" "}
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

export function Votes({ decisions }: Pick<ApprovalDetail, "decisions">) {
  if (decisions.length === 0) return null;
  return (
    <section>
      <h2>Decisions</h2>
      {decisions.map((vote, index) => (
        <div key={index} class="vote card">
          <Verdict vote={vote} /> <Who person={vote.approver} />
          <time class="quiet">{secondOf(vote.decidedAt)}</time>
          {vote.comment && (
            <p class="prose">
              <Text text={vote.comment} />
            </p>
          )}
        </div>
      ))}
    </section>
  );
}
