import { type ClientContext, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { VERSION } from "../../../../version.js";
import type { HostPlan } from "../plan.js";
import type { Dialogs, HostDialog } from "./dialogs.js";
import { failureOf } from "./failure.js";

/** The SDK does not check results. A part that has the wrong shape counts as absent. */
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const greeting = z.object({
  protocolVersion: z.number(),
  agentCapabilities: lenient(
    z.object({
      loadSession: lenient(z.boolean()),
      sessionCapabilities: lenient(z.object({ resume: lenient(z.object({})) })),
    }),
  ),
});

const option = z.object({ id: z.string(), category: lenient(z.string()), currentValue: lenient(z.string()) });
const opened = z.object({
  sessionId: lenient(z.string().min(1)),
  configOptions: lenient(z.array(lenient(option))),
  /** How models were offered before there were options. */
  models: lenient(
    z.object({
      currentModelId: z.string(),
      availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })),
    }),
  ),
});

type Capabilities = z.output<typeof greeting>["agentCapabilities"];
type Opened = z.output<typeof opened>;

async function greet(agent: ClientContext, { name }: HostPlan): Promise<Capabilities> {
  const { data } = greeting.safeParse(
    await agent
      .request("initialize", {
        protocolVersion: PROTOCOL_VERSION,
        clientInfo: { name: "orcr", version: VERSION },
        // No files and no terminals: the host is outside the sandbox, and does nothing in the program's place.
        clientCapabilities: { elicitation: { form: {} } },
      })
      .catch((error) => {
        throw new Error(`${name} did not start: ${failureOf(error).detail}`);
      }),
  );
  if (data?.protocolVersion === PROTOCOL_VERSION) return data.agentCapabilities;
  const spoken = data ? `speaks version ${data.protocolVersion}` : "named no version";
  throw new Error(`${name} ${spoken} of the Agent Client Protocol, and orcr speaks version ${PROTOCOL_VERSION}.`);
}

function open(agent: ClientContext, plan: HostPlan, capabilities: Capabilities): Promise<unknown> {
  const { cwd, env, resume: sessionId } = plan;
  const mcpServers = Object.entries(plan.mcpServers).map(([name, { command, args, variables }]) => ({
    ...{ name, command, args },
    env: variables.flatMap((name) => (env[name] === undefined ? [] : [{ name, value: env[name] }])),
  }));
  if (!sessionId) return agent.request("session/new", { cwd, mcpServers });
  if (capabilities?.loadSession) return agent.request("session/load", { sessionId, cwd, mcpServers });
  if (capabilities?.sessionCapabilities?.resume) return agent.request("session/resume", { sessionId, cwd, mcpServers });
  throw new Error(`${plan.name} cannot resume a conversation: it offers neither session/load nor session/resume.`);
}

function awaitLogin(dialogs: Dialogs, name: string, detail: string): Promise<void> {
  return new Promise((resolve) => {
    const dialog: HostDialog = {
      kind: "login",
      detail: `${name} needs a login: ${detail}\nLog in with ${name} itself, and then press Enter in this agent's pane.`,
      keys: "Enter to try again",
      submit() {
        dialogs.close(dialog);
        resolve();
        return true;
      },
    };
    dialogs.open(dialog);
  });
}

const optionIn = ({ configOptions }: Opened, category: string) =>
  configOptions?.find((offered) => offered?.category === category);

async function configure(agent: ClientContext, plan: HostPlan, sessionId: string, session: Opened): Promise<void> {
  let offered = session;
  for (const [setting, category] of [
    ["model", "model"],
    ["effort", "thought_level"],
  ] as const) {
    const value = plan[setting];
    if (!value) continue;
    const configId = optionIn(offered, category)?.id;
    if (!configId && !(setting === "model" && session.models))
      throw new Error(`${plan.name} offers no choice of ${setting}. Leave out --${setting}.`);
    const setIt = configId
      ? agent.request("session/set_config_option", { sessionId, configId, value })
      : agent.request("session/set_model", { sessionId, modelId: value });
    const result = await setIt.catch((error) => {
      throw new Error(`${plan.name} did not take --${setting} ${value}: ${failureOf(error).detail}`);
    });
    // Another model may bring other levels of effort.
    offered = { ...offered, ...opened.safeParse(result).data };
  }
}

function modelOf(session: Opened): string | undefined {
  const { currentModelId, availableModels = [] } = session.models ?? {};
  const current = availableModels.find(({ modelId }) => modelId === currentModelId);
  return current?.name ?? optionIn(session, "model")?.currentValue ?? currentModelId;
}

/** Opens the conversation, or carries one on, and gives its id and its model. */
export async function handshake(agent: ClientContext, plan: HostPlan, dialogs: Dialogs) {
  const capabilities = await greet(agent, plan);
  let session: Opened | undefined;
  while (!session) {
    const opening = open(agent, plan, capabilities);
    try {
      session = opened.safeParse(await opening).data ?? {};
    } catch (error) {
      const { kind, detail } = failureOf(error);
      if (kind !== "login") throw new Error(`${plan.name} could not open the conversation: ${detail}`);
      await awaitLogin(dialogs, plan.name, detail);
    }
  }
  const sessionId = plan.resume ?? session.sessionId;
  if (!sessionId) throw new Error(`${plan.name} opened a conversation, and gave it no id.`);
  await configure(agent, plan, sessionId, session);
  return { sessionId, model: plan.modelName ?? modelOf(session) ?? plan.name };
}
