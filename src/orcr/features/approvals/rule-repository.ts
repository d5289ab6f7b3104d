import { randomBytes } from "node:crypto";
import { agentsIn } from "../../contract/caller.js";
import { stateConflict } from "../../contract/errors.js";
import type { RuleScope, SavedRule } from "../../contract/schemas/approval.js";
import type { ToolCall } from "../../contract/tool-call.js";
import { loadBounds } from "../../permissions/bounds.js";
import { narrowestRules } from "../../permissions/narrowest.js";
import { placesOf, projectFolderOf, projectsOf } from "../../permissions/projects.js";
import { compileRule, type Rules, rulesFor } from "../../permissions/rules.js";
import type { Settings } from "../../system/config/settings.js";
import type { Home } from "../../system/home.js";
import type { Store } from "../../system/store/store.js";
import { type AgentRecord, launchFolderOf } from "../agents/record.js";

export const RULES_TABLE = "CREATE TABLE rules (id TEXT PRIMARY KEY, agent TEXT, record TEXT NOT NULL)";

/** The rules of the configuration, and the allow rules that `approve --always` has saved. */
export class RuleRepository {
  readonly #listeners: (() => void)[] = [];

  constructor(private readonly dependencies: { home: Home; store: Store; settings: Settings }) {}

  /** Calls `listener` whenever the rules in force may have changed. */
  onChange(listener: () => void): void {
    this.dependencies.settings.onReload(listener);
    this.#listeners.push(listener);
  }

  saved(): SavedRule[] {
    return this.dependencies.store.records("SELECT record FROM rules ORDER BY rowid");
  }

  inForce({ uuid, path, cwd, above }: AgentRecord): Rules {
    const { store, settings } = this.dependencies;
    const ancestors = agentsIn(above);
    const { allow, deny } = rulesFor(settings.config, {
      paths: [path, ...ancestors.map((ancestor) => ancestor.path)],
      cwd,
      foldersAbove: ancestors.flatMap((ancestor) => ancestor.cwd ?? []),
    });
    const saved = store.records<SavedRule>("SELECT record FROM rules WHERE agent = ? OR agent IS NULL", uuid);
    const projects = new Set(saved.map(({ project }) => project));
    const roots = new Map([...projects].map((project) => [project, project ? placesOf(project, cwd)[0] : cwd]));
    for (const { id, project, rule } of saved) {
      const root = roots.get(project);
      if (root) allow.push(compileRule(rule, `rule:${id}`, [root]));
    }
    return { allow, deny };
  }

  /** Saves the narrowest rules that cover the call. There are none to save if the rules in force cover it. */
  saveFor(agent: AgentRecord, call: ToolCall, scope: RuleScope): SavedRule[] {
    const { home, store, settings } = this.dependencies;
    const { uuid, path, cwd } = agent;
    const bounds = loadBounds(launchFolderOf(home, agent));
    const configured = projectsOf(settings.config.projects, cwd).at(-1)?.folder;
    const project = scope === "project" ? (configured ?? projectFolderOf(cwd)) : null;
    const [root = cwd] = project ? placesOf(project, cwd) : [];
    const { allow, deny } = this.inForce(agent);
    // The project's other agents have none of this one's own rules.
    const own = this.saved().flatMap((saved) => (saved.uuid ? `rule:${saved.id}` : []));
    const shared = allow.filter(({ name, agents }) => agents === undefined && !own.includes(name));
    const found = narrowestRules(
      { ...call, programAsks: true },
      bounds,
      { allow: project ? shared : allow, deny },
      root,
    );
    if ("why" in found) {
      throw stateConflict("no_rule", `No allow rule would cover this. ${found.why} Approve it without --always.`);
    }
    const owner = { uuid: project ? null : uuid, path: project ? null : path, project };
    const created_at = new Date().toISOString();
    const rules = found.rules.map((rule) => ({
      id: randomBytes(4).toString("hex"),
      scope,
      ...owner,
      rule,
      created_at,
    }));
    this.#change(() => {
      for (const saved of rules)
        store.run("INSERT INTO rules VALUES (?, ?, ?)", saved.id, saved.uuid, JSON.stringify(saved));
    });
    return rules;
  }

  remove(rules: SavedRule[]): void {
    const { store } = this.dependencies;
    this.#change(() => {
      for (const { id } of rules) store.run("DELETE FROM rules WHERE id = ?", id);
    });
  }

  forgetAgent(uuid: string): void {
    this.dependencies.store.run("DELETE FROM rules WHERE agent = ?", uuid);
  }

  #change(work: () => void): void {
    this.dependencies.store.transaction(work);
    for (const listener of this.#listeners) listener();
  }
}
