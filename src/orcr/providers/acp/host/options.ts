// The model and the effort, which a program offers as options of its session.
import type { ClientContext } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { HostPlan } from "../plan.js";
import { failureOf } from "./failure.js";

/** The SDK does not check results. A part that has the wrong shape counts as absent. */
export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const choice = z.object({ value: z.string() });
const group = z.object({ options: z.array(choice) });
const option = z.object({
  id: z.string(),
  category: lenient(z.string()),
  currentValue: lenient(z.string()),
  options: lenient(z.array(z.union([choice, group]))),
});
const offer = z.object({
  configOptions: lenient(z.array(lenient(option))),
  /** How models were offered before there were options. */
  models: lenient(
    z.object({
      currentModelId: z.string(),
      availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })),
    }),
  ),
});

type SessionOffer = z.output<typeof offer>;

/** The protocol's category comes first. That is optional, so the ids that programs use follow. */
const OPTION_NAMES = { model: ["model"], effort: ["thought_level", "effort", "reasoning_effort"] };
type SessionSetting = keyof typeof OPTION_NAMES;

const offerIn = (result: unknown): SessionOffer => offer.safeParse(result).data ?? {};

function optionFor({ configOptions = [] }: SessionOffer, setting: SessionSetting) {
  const names = OPTION_NAMES[setting];
  return (
    configOptions.find((one) => one?.category === names[0]) ??
    configOptions.find((one) => one && names.includes(one.id))
  );
}

export const modelAmong = (configOptions: unknown) => optionFor(offerIn({ configOptions }), "model")?.currentValue;

/** The model that a session opened with. */
export function modelOf(session: unknown): string | undefined {
  const { models, configOptions } = offerIn(session);
  const current = models?.availableModels.find(({ modelId }) => modelId === models.currentModelId);
  return current?.name ?? modelAmong(configOptions) ?? models?.currentModelId;
}

/** Sets what the plan asks for, or fails. `session` is the result that opened the session. */
export async function setOptions(agent: ClientContext, plan: HostPlan, sessionId: string, session: unknown) {
  let offered = offerIn(session);
  for (const setting of ["model", "effort"] as const) {
    const value = plan[setting];
    if (!value) continue;
    const before = optionFor(offered, setting);
    if (!before && !(setting === "model" && offered.models))
      throw new Error(`${plan.name} offers no choice of ${setting}. Leave out --${setting}.`);
    const choices = before?.options?.flatMap((one) => ("value" in one ? one : one.options)).map((one) => one.value);
    const notTaken = (why: string) => {
      const listed = choices?.length ? ` It offers: ${choices.slice(0, 30).join(", ")}.` : "";
      return new Error(`${plan.name} did not take --${setting} ${value}: ${why}${listed}`);
    };
    const setIt = before
      ? agent.request("session/set_config_option", { sessionId, configId: before.id, value })
      : agent.request("session/set_model", { sessionId, modelId: value });
    const result = offerIn(await setIt.catch((error) => Promise.reject(notTaken(failureOf(error).detail))));
    // A value that changed to something else was an alias.
    const now = optionFor(result, setting)?.currentValue;
    if (now !== undefined && now !== value && now === before?.currentValue && !choices?.includes(value))
      throw notTaken(`it kept ${now}.`);
    // Another model may bring other levels of effort.
    offered = { ...offered, ...result };
  }
}
