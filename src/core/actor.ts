import { isRecord } from "./config/rules.js";
import { failure } from "./errors.js";
import { frozenCopy } from "./values/copy.js";

export const ACTOR_KINDS = ["user", "service", "automation", "anonymous"] as const;
export type ActorKind = (typeof ACTOR_KINDS)[number];

/** Who a call is made for. It comes from the application's authentication, never from a model. */
export interface Actor {
  readonly id: string;
  readonly kind: ActorKind;
  /** The workspace or organisation that the actor is acting in. It is part of who the actor is. */
  readonly tenant?: string | undefined;
  readonly displayName?: string | undefined;
  readonly attributes?: Readonly<Record<string, unknown>>;
}

export type ActorRef = Pick<Actor, "id" | "kind" | "tenant">;

/** Stands in the audit trail for a caller who gave no valid actor. */
export const NOBODY: Actor = Object.freeze({ id: "unknown", kind: "anonymous" });

export const actorRef = ({ id, kind, tenant }: ActorRef): ActorRef =>
  Object.freeze(tenant === undefined ? { id, kind } : { id, kind, tenant });

export const sameActor = (a: ActorRef, b: ActorRef): boolean =>
  a.id === b.id && a.kind === b.kind && a.tenant === b.tenant;

export const notAnActor = () =>
  failure("UNAUTHENTICATED", "request", {
    message: `The actor must be { id, kind }, with a non-empty string as id and one of ${ACTOR_KINDS.join(", ")} as kind. A tenant, if it has one, is a non-empty string.`,
  });

const isName = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

/** A read-only copy of the actor, or `undefined` if `value` is not one. */
export function readActor(value: unknown): Actor | undefined {
  if (!isRecord(value)) return undefined;
  const { id, kind, tenant, displayName, attributes } = value;
  if (!isName(id) || !ACTOR_KINDS.includes(kind as ActorKind)) return undefined;
  // A tenant that is dropped would widen what the actor may reach.
  if (tenant !== undefined && !isName(tenant)) return undefined;
  const actor: { -readonly [Key in keyof Actor]: Actor[Key] } = { id, kind: kind as ActorKind };
  if (tenant !== undefined) actor.tenant = tenant;
  if (typeof displayName === "string") actor.displayName = displayName;
  if (isRecord(attributes)) actor.attributes = frozenCopy(attributes);
  return Object.freeze(actor);
}
