import { v7 as uuidv7 } from "uuid";
import { isoTime } from "../../contract/duration.js";
import type { TurnCall } from "../../contract/schemas/agent.js";
import type { Usage } from "../../providers/signal.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { CallTable } from "./call-table.js";
import type { TurnEnd } from "./record.js";
import type { Roster } from "./roster.js";
import { type TurnRecord, TurnTable } from "./turn-table.js";

export interface NewPrompt {
  text: string;
  steer?: boolean;
  raw?: boolean;
}

function newTurn(agent: string, source: TurnRecord["source"], { text, steer, raw }: NewPrompt): TurnRecord {
  const times = { created_at: isoTime(), started_at: null, ended_at: null };
  return {
    id: uuidv7(),
    agent,
    source,
    state: "pending",
    prompt: text,
    steer,
    raw,
    response: null,
    usage: [],
    ...times,
  };
}

/** Keeps each turn's row and its agent's life in step. Every method is one transaction. */
export class Turns {
  readonly table: TurnTable;
  readonly calls: CallTable;

  constructor(
    private readonly store: Store,
    private readonly events: EventLog,
    private readonly roster: Roster,
  ) {
    this.table = new TurnTable(store);
    this.calls = new CallTable(store);
  }

  queue(uuid: string, prompt: NewPrompt, requestKey?: string): TurnRecord {
    const turn = newTurn(uuid, "orcr", prompt);
    this.store.transaction(() => {
      this.#save("turn.queued", turn, requestKey);
      this.roster.update(uuid, {}, { type: "prompt_queued" });
    });
    return turn;
  }

  /** The program took a prompt: ours if it has a `delivery` id, else one typed in the pane. */
  taken(uuid: string, { text, delivery, steered }: { text: string; delivery?: string; steered: boolean }): void {
    const { roster, store } = this;
    const ours = delivery === undefined ? undefined : this.table.get(delivery);
    if (ours?.started_at) return;
    store.transaction(() => {
      const { life, heldEnd } = roster.get(uuid);
      const joins = steered && life.turn !== null && !heldEnd;
      const counted = ours && ours.ended_at === null ? ([{ type: "prompt_settled" }] as const) : [];
      if (!joins) this.#endOpenTurn(uuid, heldEnd);

      const turn = ours ?? newTurn(uuid, "pane", { text });
      const place = { taken: this.table.nextPlace(uuid), started_at: isoTime(), ended_at: null };
      this.#save("turn.started", { ...turn, ...place, state: joins ? "steered" : "working" });
      if (joins) roster.update(uuid, {}, ...counted);
      else roster.update(uuid, { heldEnd: undefined }, ...counted, { type: "turn_opened", turn: turn.id });
    });
  }

  /** Tokens that a subagent spends after its turn was cut short go to the latest turn. */
  addUsage(uuid: string, added: Usage): void {
    const turn = this.#openTurn(uuid) ?? this.table.lastStarted(uuid);
    if (!turn) return;
    const total = turn.usage.find(({ model }) => model === added.model);
    if (!total) turn.usage.push(added);
    else for (const count of ["input", "output", "cacheRead", "cacheWrite"] as const) total[count] += added[count];
    this.table.put(turn);
  }

  addCall(uuid: string, call: Pick<TurnCall, "tool" | "summary">): void {
    const { life, path } = this.roster.get(uuid);
    const turn = life.turn ?? this.table.lastStarted(uuid)?.id;
    if (!turn) return;
    this.calls.add(turn, call);
    this.events.add({ type: "turn.tool_call", uuid, path, turn });
  }

  addRemark(uuid: string, text: string): void {
    const turn = this.#openTurn(uuid);
    if (turn) this.table.put({ ...turn, remarks: [...(turn.remarks ?? []), text] });
  }

  close(uuid: string, end: TurnEnd): void {
    const { roster, store } = this;
    store.transaction(() => {
      this.#endOpenTurn(uuid, end);
      const answered = end.state === "completed";
      roster.update(
        uuid,
        { heldEnd: undefined, ...(answered && { tries: undefined }) },
        { type: "turn_closed", answered },
      );
    });
  }

  /** The program would not take the prompt. The agent shows as blocked, so that nobody waits for an answer. */
  undelivered(id: string, cause: string): void {
    const turn = this.table.get(id);
    if (turn?.state !== "delivering") return;
    const block = { kind: "error", detail: `The prompt was not delivered: ${cause}`, takesPrompts: true } as const;
    this.store.transaction(() => {
      this.#giveUp(turn, "failed");
      this.roster.update(turn.agent, {}, { type: "prompt_settled" }, { type: "blocked", block });
    });
  }

  /** Closes the rows of an agent that is about to end. An answer that was only held back is kept. */
  abandon(uuid: string): void {
    this.#endOpenTurn(uuid, this.roster.get(uuid).heldEnd);
    for (let turn = this.table.nextToDeliver(uuid); turn; turn = this.table.nextToDeliver(uuid)) {
      this.#giveUp(turn, "dropped");
    }
  }

  #giveUp(turn: TurnRecord, state: "failed" | "dropped"): void {
    this.#save("turn.ended", { ...turn, state, taken: this.table.nextPlace(turn.agent), ended_at: isoTime() });
  }

  #openTurn(uuid: string): TurnRecord | undefined {
    return this.table.get(this.roster.get(uuid).life.turn ?? "");
  }

  #endOpenTurn(uuid: string, { state, text, usage }: TurnEnd = { state: "interrupted", text: null }): void {
    const open = this.#openTurn(uuid);
    if (!open) return;
    const said = state === "refused" ? { refusal: text ?? "" } : { response: state === "unanswered" ? null : text };
    // A turn that ends on a tool call has its last remark for an answer.
    if (open.remarks?.at(-1) === text) open.remarks.pop();
    this.#save("turn.ended", { ...open, state, ...said, usage: usage ?? open.usage, ended_at: isoTime() });
  }

  #save(type: "turn.queued" | "turn.started" | "turn.ended", turn: TurnRecord, requestKey?: string): void {
    const { uuid, path } = this.roster.get(turn.agent);
    this.table.put(turn, requestKey);
    this.events.add({ type, uuid, path, turn: turn.id, state: turn.state });
  }
}
