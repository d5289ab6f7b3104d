import type { StandardSchemaV1 } from "@standard-schema/spec";
import { ConfigurationError, isRecord } from "../config/rules.js";
import { frozenCopy } from "../values/copy.js";
import { sameValue } from "../values/same.js";
import { type AgentMeta, type CapabilityMeta, metaRule } from "./meta.js";
import { type AnyProcedure, agentMetaOf, contractOf, type ProcedureFacts, readRouterNode } from "./orpc.js";
import { TOOL_SURFACES, toolNameProblems } from "./tool-names.js";

export interface Capability {
  readonly id: string;
  readonly path: readonly string[];
  readonly meta: CapabilityMeta;
  readonly inputSchema: StandardSchemaV1 | undefined;
  /** For a stream, the schema of one chunk. */
  readonly outputSchema: StandardSchemaV1 | undefined;
  readonly procedure: AnyProcedure;
}

export interface Collected {
  capabilities: Capability[];
  /** Ids of the procedures that have no `meta.agent`. */
  excluded: string[];
}

interface Found {
  id: string;
  path: string[];
  facts: ProcedureFacts;
  /** Its place in each contract that covers it. */
  contracts: unknown[];
}

const LAZY = "is lazy; resolve it first with `await unlazyRouter(router)` from @orpc/server";
const LAZY_WITH_CONTRACT = `${LAZY}. That forgets the contract, so pass it too: createCapabilityRegistry(resolved, { contract })`;

const partOf = (contract: unknown, key: string): unknown => Object(contract)[key];

function findProcedures(router: object, contract: unknown, problems: string[]): Found[] {
  const found: Found[] = [];
  const above = new Set<object>();

  function visit(node: unknown, path: string[], outer: unknown[]): unknown {
    if ((typeof node !== "object" && typeof node !== "function") || node === null) return;
    const id = path.join(".");
    const refuse = (problem: string) => problems.push(`${id || "the router"} ${problem}`);
    const facts = readRouterNode(node);
    if (facts.kind === "unusable") return refuse(facts.problem);
    const contracts = [...outer, contractOf(node)].filter((each) => each !== undefined);
    if (facts.kind === "lazy") return refuse(contracts.length > 0 ? LAZY_WITH_CONTRACT : LAZY);
    if (facts.kind === "procedure") {
      return id
        ? found.push({ id, path, facts, contracts })
        : refuse("is a lone procedure; name it, as in { name: procedure }");
    }
    if (node instanceof Promise) return refuse("is a promise; await it first");
    if (above.has(node)) return refuse("contains itself");
    above.add(node);
    for (const key of Object.keys(node)) {
      const parts = contracts.map((each) => partOf(each, key));
      visit(Reflect.get(node, key), path.concat(key), parts);
    }
    return above.delete(node);
  }
  visit(router, [], [contract]);
  return found;
}

/** Only the procedure's own settings are enforced, so whoever reviews the contract must be reading the same ones. */
function contractProblems({ id, facts: { agentMeta }, contracts }: Found): string[] {
  const other = contracts.map(agentMetaOf).find((meta) => meta !== undefined && !sameValue(meta, agentMeta));
  if (other === undefined) return [];
  const [promised, own] = [Object(other), Object(agentMeta)];
  const fields = Object.keys({ ...promised, ...own }).filter((field) => !sameValue(promised[field], own[field]));
  if (fields.length === 0) return [];
  return [`${id}: meta.agent differs from its contract's in ${fields.join(", ")}; declare it on the contract alone`];
}

function problemsOf(found: Found): string[] {
  const { id } = found;
  const { agentMeta, streams } = found.facts;
  const problems = [...metaRule(agentMeta, `${id}: meta.agent`), ...contractProblems(found)];
  if (streams && isRecord(agentMeta) && agentMeta.stream === undefined) {
    problems.push(`${id}: the output is an event iterator; add meta.agent.stream: { maxChunks }, or return a value`);
  }
  return problems;
}

function toCapability({ id, path, facts: { agentMeta, inputSchema, outputSchema, procedure } }: Found): Capability {
  const declared = agentMeta as AgentMeta;
  const { tags = [], approval } = declared;
  // Naming who is asked must not leave a call ungated.
  const implied = approval?.by && { approval: { ...approval, required: approval.required ?? true } };
  const meta = frozenCopy(Object.assign({}, declared, { tags }, implied));
  return Object.freeze({ id, path: Object.freeze(path), meta, inputSchema, outputSchema, procedure });
}

/** Reads a router's capabilities, or throws one error with everything that is wrong with them. */
export function collectCapabilities(router: object, contract?: object): Collected {
  const problems = Object(router) === router ? [] : ["the router must be an object of procedures"];
  const found = findProcedures(router, contract, problems);
  // One that is out of line with the router would check nothing, in silence.
  if (contract && found.length > 0 && !found.some(({ path }) => path.reduce(partOf, contract)))
    problems.push(`contract has none of the router's procedures, such as ${found[0]?.id}; nest it as the router is`);
  const governed = found.filter(({ facts }) => facts.agentMeta !== undefined);

  const ids = new Set<string>();
  for (const procedure of governed) {
    problems.push(...problemsOf(procedure));
    if (ids.has(procedure.id)) problems.push(`${procedure.id}: two procedures have this id; rename one`);
    ids.add(procedure.id);
  }
  const capabilities = governed.filter(({ facts }) => isRecord(facts.agentMeta)).map(toCapability);
  const nameProblems = TOOL_SURFACES.flatMap((surface) => toolNameProblems(capabilities, surface));
  if (problems.length + nameProblems.length > 0) {
    throw new ConfigurationError("capability registry", problems.concat(nameProblems));
  }
  return { capabilities, excluded: found.filter(({ facts }) => facts.agentMeta === undefined).map(({ id }) => id) };
}
