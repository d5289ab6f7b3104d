import { linesFrom } from "../../system/lines.js";
import type { Driver, HookPayload } from "../driver.js";
import type { Signal } from "../signal.js";
import { recordsIn } from "./checked.js";
import type { PermissionTracker } from "./requests.js";
import type { SessionState } from "./state.js";
import { countUsage } from "./usage.js";

/** Counts the subagents at work, and reads their own transcripts for tokens and for what became of their requests. */
export class SubagentTracker {
  constructor(
    private readonly driver: Driver,
    private readonly state: SessionState,
    private readonly signals: Signal[],
    private readonly requests: PermissionTracker,
  ) {}

  started(agent: string, { transcript_path: near }: Partial<HookPayload>, at: number): void {
    this.setWorking([...new Set([...this.state.subagents, agent])]);
    const known = this.state.subagentTranscripts ?? [];
    if (!near || !this.driver.findSubagentTranscript || known.some((other) => other.agent === agent)) return;
    this.state.subagentTranscripts = [...known, { agent, near, offset: 0, since: at }];
  }

  stopped(agent: string): void {
    this.setWorking(this.state.subagents.filter((other) => other !== agent));
  }

  read(): void {
    const { driver, requests } = this;
    for (const transcript of this.state.subagentTranscripts ?? []) {
      transcript.path ??= driver.findSubagentTranscript?.(transcript.near, transcript.agent);
      for (const line of transcript.path ? linesFrom(transcript.path, transcript.offset) : []) {
        transcript.offset = line.end;
        for (const record of recordsIn(driver, line.text)) {
          if (record.type === "started") requests.started(record);
          if (record.type === "result") requests.settled(record.call, { allowed: !record.refused, by: record.by });
          if (record.type !== "usage" || (record.at ?? transcript.since) < transcript.since) continue;
          if ((record.agent ?? transcript.agent) !== transcript.agent) continue;
          this.signals.push(...countUsage(transcript, record.message, record.usage));
        }
      }
    }
  }

  /** A subagent that outlives a turn that was cut short still spends tokens, so its transcript is kept. */
  endTurn(completed: boolean): void {
    const { state } = this;
    state.subagentTranscripts = state.subagentTranscripts?.filter(
      ({ agent }) => !completed && state.subagents.includes(agent),
    );
    this.setWorking([]);
  }

  private setWorking(ids: string[]): void {
    if (ids.length !== this.state.subagents.length) this.signals.push({ type: "subagents", count: ids.length });
    this.state.subagents = ids;
  }
}
