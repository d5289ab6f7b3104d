import { messageOf } from "../../contract/errors.js";
import { type Item, isPooled, POOL_POLL_MS } from "../fleet/model.js";
import type { Link } from "./link.js";

const BUSY_EVERY_MS = 400;
/** A program draws its last lines just after it reports that a turn is over. */
const LOOKS_AFTER_A_CHANGE = 2;
const LOG_LINES = 100;

async function fetchText(link: Link, item: Item): Promise<string> {
  if (item.kind === "loop" || item.kind === "run") {
    const which = item.kind === "run" ? { name: item.run.loop, run: item.run.id } : { name: item.path };
    return (await link.read("loop.logs", { ...which, tail: LOG_LINES })).lines.map(({ text }) => text).join("\n");
  }
  if (item.kind === "task") {
    const { prompt, problem } = (await link.read("task.show", { target: `/${item.path}` })).task;
    return [prompt.replace(/^/gm, "> "), problem].filter(Boolean).join("\n\n");
  }
  if (item.kind !== "agent" || item.agent.status === "queued") return "";
  const { uuid: target, status, last_screen } = item.agent;
  if (status !== "ended") return (await link.read("agent.screen", { target }, isPooled(item))).text;
  return last_screen ?? (await link.read("agent.logs", { target, tail: 1 })).turns[0]?.response ?? "";
}

/** The text of the selected pane or log. It is read over and over only while it is likely to change. */
export class Preview {
  text = "";
  #item: Item | undefined;
  #busy = false;
  #looksLeft = 0;
  #reading = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly link: Link,
    private readonly onChange: () => void,
  ) {}

  follow(item: Item | undefined, busy = false): void {
    if (item === this.#item && busy === this.#busy) return;
    this.#busy = busy;
    if (item?.key !== this.#item?.key) this.text = "";
    this.#item = item;
    this.refresh();
  }

  refresh(): void {
    this.#looksLeft = LOOKS_AFTER_A_CHANGE;
    void this.#look();
  }

  async #look(): Promise<void> {
    clearTimeout(this.#timer);
    const item = this.#item;
    if (!item || this.#reading || !this.link.online) return;
    this.#reading = true;
    const text = (await fetchText(this.link, item).catch(messageOf)).trimEnd();
    this.#reading = false;
    if (item.key === this.#item?.key && text !== this.text) {
      this.text = text;
      this.onChange();
    }
    if (item !== this.#item) void this.#look();
    else if (--this.#looksLeft > 0 || this.#busy) {
      this.#timer = setTimeout(() => void this.#look(), isPooled(item) ? POOL_POLL_MS : BUSY_EVERY_MS);
    }
  }
}
