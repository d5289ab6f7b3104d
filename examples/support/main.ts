// A support conversation under a real `generateText` loop. `--help` lists the options.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline/promises";
import { inspect, parseArgs } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, type LanguageModel, type ModelMessage, stepCountIs } from "ai";
import { type ApprovalRecord, type AuditEvent, toModelError } from "orpc-agent";
import { toAISDKTools } from "orpc-agent/ai-sdk";
import { scriptedModel } from "./scripted-model.js";
import { createShop, customer, manager } from "./shop.js";

const USAGE = `Usage: npm start [-- --base-url URL --model NAME]

The model is scripted unless both options name an OpenAI-compatible service. Its key, if any, goes in MODEL_API_KEY.`;

function chooseModel(): LanguageModel {
  const options = { "base-url": { type: "string" }, model: { type: "string" }, help: { type: "boolean" } } as const;
  const { "base-url": baseURL, model, help } = parseArgs({ options }).values;
  if (help) {
    console.log(USAGE);
    process.exit(0);
  }
  if (baseURL && model)
    return createOpenAICompatible({ name: "service", baseURL, apiKey: process.env.MODEL_API_KEY })(model);
  if (baseURL || model) throw new Error(`--base-url and --model go together.\n\n${USAGE}`);
  console.log("The model is scripted. To use a real one: npm start -- --base-url URL --model NAME\n");
  return scriptedModel;
}

/** One line, with any control character that a model wrote made visible. */
const show = (value: unknown) => inspect(value, { depth: null, breakLength: Infinity, compact: true });

async function managerApproves({ capabilityId, input, reasons }: ApprovalRecord): Promise<boolean> {
  console.log(`\nApproval needed: ${capabilityId} ${show(input)}\n  ${reasons.join(" ")}`);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    console.log("  Nobody is at a terminal, so this example approves as the manager.");
    return true;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question("  You are the manager. Approve? [y/N] "), closed]).catch(
    () => "",
  );
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

const trail: AuditEvent[] = [];
const { runtime, contextFor } = await createShop({ audit: (event) => trail.push(event) });
const context = contextFor(customer);
const correlationId = `chat_${randomUUID().slice(0, 8)}`;
const messages: ModelMessage[] = [];

async function tell(model: LanguageModel, content: string): Promise<void> {
  messages.push({ role: "user", content });
  const { steps, text } = await generateText({
    model,
    system: "You are a shop's support agent. Do what the customer asks with your tools, and say what happened.",
    messages,
    tools: await toAISDKTools(runtime, { actor: customer, context, correlationId }),
    stopWhen: stepCountIs(10),
  });
  for (const { toolName, input, output } of steps.flatMap((step) => step.toolResults)) {
    console.log(`  > ${toolName} ${show(input)}\n  < ${show(output)}`);
  }
  messages.push(...steps.flatMap((step) => step.response.messages));
  console.log(`Model: ${show(text)}`);
}

async function decideAndResume(request: ApprovalRecord): Promise<string> {
  const status = (await managerApproves(request)) ? "approved" : "rejected";
  await runtime.approvals.decide(request.id, { status, approver: manager });
  const result = await runtime.resume(request.id, { actor: customer, context });
  if (result.status === "approval-required") return "The refund needs a further approval.";
  if (result.status !== "completed") return `The refund did not run. ${toModelError(result.error).message}`;
  const again = await runtime.resume(request.id, { actor: customer, context });
  console.log(
    `  The refund ran. A second try at the same approval: ${"error" in again ? again.error.code : again.status}\n`,
  );
  return `A manager approved the refund: ${JSON.stringify(result.output)}`;
}

function printTrail(): void {
  console.log(`\nAudit trail of ${correlationId}, in the tenant ${customer.tenant}`);
  for (const { timestamp, type, actor, capabilityId = "", data } of trail) {
    const detail =
      "approver" in data ? `by ${data.approver.id}` : "reason" in data ? data.reason : "code" in data ? data.code : "";
    const columns = [timestamp.toISOString().slice(11, 23), type.padEnd(30), actor.id, capabilityId.padEnd(14), detail];
    console.log(`  ${columns.join("  ").trimEnd()}`);
  }
}

try {
  const model = chooseModel();
  const request =
    "My espresso machine (order_1001) arrived broken. Look it up, look up order_2001 too, and refund the machine in full.";
  console.log(`Customer: ${request}`);
  await tell(model, request);
  for (const pending of await runtime.approvals.list({ status: "pending", correlationId }))
    await tell(model, await decideAndResume(pending));
  console.log(`\nRefunded on order_1001: $${context.orders.get("order_1001")?.refunded}`);
  printTrail();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
