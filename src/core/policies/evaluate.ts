import { isThenable, type MaybePromise } from "../values/kinds.js";
import { ALLOW, assertDecision, type Stance, stronger } from "./decisions.js";
import type { AgentPolicy, PolicyRequest } from "./policy.js";

/** Each policy's stance, in the policies' order. */
export type Stances = readonly Stance[];

const failed = (cause: unknown): Stance => ({ type: "failed", cause });

function checked(decision: unknown): Stance {
  assertDecision(decision);
  return decision;
}

function ask(policy: AgentPolicy, request: PolicyRequest): Stance | Promise<Stance> {
  try {
    const decision = policy.evaluate(request);
    return isThenable(decision) ? Promise.resolve(decision).then(checked).catch(failed) : checked(decision);
  } catch (cause) {
    return failed(cause);
  }
}

/** Asks the policies in order. While they are synchronous, so is this. */
export function evaluatePolicies(
  policies: readonly AgentPolicy[],
  request: PolicyRequest,
  timeoutMs: number,
): MaybePromise<Stances> {
  const stances = new Array<Stance>(policies.length);
  for (let index = 0; index < policies.length; index++) {
    const stance = ask(policies[index] as AgentPolicy, request);
    if (stance instanceof Promise) return evaluateRest(policies, request, timeoutMs, stances, index, stance);
    stances[index] = stance;
  }
  return stances;
}

function evaluateRest(
  policies: readonly AgentPolicy[],
  request: PolicyRequest,
  timeoutMs: number,
  stances: Stance[],
  first: number,
  firstStance: Promise<Stance>,
): Promise<Stances> {
  let timedOut = false;

  async function askEach(): Promise<void> {
    const shadows: Promise<unknown>[] = [];
    for (let index = first; index < policies.length && !timedOut; index++) {
      const policy = policies[index] as AgentPolicy;
      const answered = Promise.resolve(index === first ? firstStance : ask(policy, request)).then((stance) => {
        stances[index] = stance;
      });
      // A slow shadow must not use up the time of the policies that are enforced.
      if (policy.shadow) shadows.push(answered);
      else await answered;
    }
    if (shadows.length > 0) await Promise.all(shadows);
  }

  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      timedOut = true;
      const stalled = failed(new Error(`No decision within ${timeoutMs} ms`));
      resolve(policies.map((_, index) => stances[index] ?? stalled));
    }, timeoutMs);
    void askEach().then(() => {
      clearTimeout(timer);
      resolve(stances);
    });
  });
}

/** What the enforced policies come to. */
export function verdictOf(policies: readonly AgentPolicy[], stances: Stances): Stance {
  let verdict: Stance = ALLOW;
  for (let index = 0; index < stances.length; index++) {
    const stance = stances[index] as Stance;
    if (stance !== ALLOW && !policies[index]?.shadow) verdict = stronger(verdict, stance);
  }
  return verdict;
}
