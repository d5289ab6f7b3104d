import { isoTime } from "../../contract/duration.js";
import { OrcrError } from "../../contract/errors.js";
import type { Home } from "../../system/home.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { isOpen, type LoopRecord, loopView, pathOf, type RunRecord, runView } from "./record.js";
import { LoopTable } from "./table.js";

/** Every loop and run. Those that have not ended are also in memory; each write goes to the store, with its event. */
export class LoopRepository {
  readonly table: LoopTable;
  readonly #byName = new Map<string, LoopRecord>();
  /** By loop, then by id, oldest first. */
  readonly #open = new Map<string, Map<string, RunRecord>>();

  constructor(
    readonly home: Home,
    readonly store: Store,
    readonly events: EventLog,
  ) {
    this.table = new LoopTable(store);
    for (const loop of this.table.loops("ended_at IS NULL ORDER BY id")) this.#byName.set(loop.name, loop);
    for (const run of this.table.runs("ended_at IS NULL ORDER BY position")) this.#rememberRun(run, run);
  }

  /** The loops that are active or paused, oldest first. */
  live(): LoopRecord[] {
    return [...this.#byName.values()];
  }

  liveNamed(name: string): LoopRecord | undefined {
    return this.#byName.get(name);
  }

  /** The live loop of that name, else the latest that ended. */
  find(name: string): LoopRecord | undefined {
    return this.#byName.get(name) ?? this.table.loops("name = ? ORDER BY id DESC LIMIT 1", name)[0];
  }

  loop(uuid: string): LoopRecord {
    const [loop] = this.table.loops("uuid = ?", uuid);
    if (!loop) throw new OrcrError("not_found", `No loop has the id ${uuid}.`);
    return loop;
  }

  run(id: string): RunRecord | undefined {
    return this.table.runs("id = ?", id)[0];
  }

  /** One loop's open runs, oldest first, or all loops'. */
  openRuns(loop?: string): RunRecord[] {
    const groups = loop === undefined ? [...this.#open.values()] : [this.#open.get(loop) ?? []];
    return groups.flatMap((runs) => [...runs.values()]);
  }

  saveLoop(loop: LoopRecord, note?: string): LoopRecord {
    const { name } = loop;
    const before = this.#byName.get(name);
    const remember = (live?: LoopRecord) => (live ? this.#byName.set(name, live) : this.#byName.delete(name));
    const ended = loop.status === "ended";
    this.store.transaction(() => {
      this.table.putLoop(loop);
      remember(ended ? undefined : loop);
      this.store.onRollback(() => remember(before));
      const type = ended ? "loop.ended" : before ? "loop.updated" : "loop.created";
      this.events.add({ type, path: name, loop: loopView(this.home, loop) });
      if (note) this.note(loop.uuid, null, note);
    });
    return loop;
  }

  saveRun(run: RunRecord, note?: string): RunRecord {
    const before = this.#open.get(run.loop)?.get(run.id);
    const about = { path: pathOf(run), run: runView(this.home, run) };
    this.store.transaction(() => {
      this.table.putRun(run);
      this.#rememberRun(run, run);
      this.store.onRollback(() => this.#rememberRun(run, before));
      this.events.add(
        before ? { type: "run.status", ...about, previous: before.status } : { type: "run.created", ...about },
      );
      if (note) this.note(run.loop, run.id, note);
    });
    return run;
  }

  note(loop: string, run: string | null, text: string): void {
    this.table.addNote(loop, { run, at: isoTime(), text });
  }

  #rememberRun({ loop, id }: RunRecord, run: RunRecord | undefined): void {
    const runs = this.#open.get(loop) ?? new Map<string, RunRecord>();
    if (run && isOpen(run)) runs.set(id, run);
    else runs.delete(id);
    if (runs.size > 0) this.#open.set(loop, runs);
    else this.#open.delete(loop);
  }
}
