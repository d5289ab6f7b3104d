import { attachToAgent } from "../../client/attach.js";
import type { Client } from "../../client/client.js";
import { messageOf } from "../../contract/errors.js";
import { actionsFor, helpDialog } from "./actions.js";
import { Browser } from "./browser.js";
import type { Action, Controls } from "./controls.js";
import { type Dialog, type Hint, textDialog } from "./dialogs.js";
import { Display } from "./display.js";
import { Feed } from "./feed.js";
import { layOut } from "./layout.js";
import type { StyledLine } from "./line.js";
import { Preview } from "./preview.js";

const TICK_MS = 1000;
const FRAME_MS = 16;
const NOTICE_MS = 4000;

/** The live view. It draws when something happens, and once a second for the ages. */
export class Top {
  readonly #feed: Feed;
  readonly #browser: Browser;
  readonly #preview: Preview;
  readonly #display = new Display(
    (key, bytes) => this.#onKey(key, bytes),
    () => this.#redraw(),
  );
  readonly #diffsShown = new Map<string, string>();
  #dialog: Dialog | undefined;
  #notice: { line: StyledLine; until: number } | undefined;
  #frame: NodeJS.Timeout | undefined;
  #drawnAt = 0;
  #zoomed = false;

  constructor(private readonly client: Client) {
    this.#feed = new Feed(client, () => this.#changed());
    this.#browser = new Browser(this.#feed.model);
    this.#preview = new Preview(this.#feed.link, () => this.#redraw());
  }

  /** Resolves when the person quits. */
  async run(): Promise<void> {
    await this.#feed.open();
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => this.#feed.close());
    const clock = setInterval(() => this.#tick(), TICK_MS);
    this.#display.open();
    try {
      await this.#feed.follow();
    } finally {
      clearInterval(clock);
      this.#preview.follow(undefined);
      this.#display.close();
    }
  }

  #tick(): void {
    const { link, model } = this.#feed;
    if (!link.online)
      link.connect().then(
        () => this.#preview.refresh(),
        (error) => this.#fail(error),
      );
    if (model.expire(this.#browser.selected?.item.key)) this.#browser.invalidate();
    if (this.#notice && this.#notice.until < Date.now()) this.#notice = undefined;
    this.#draw();
  }

  #changed(): void {
    this.#browser.invalidate();
    this.#redraw();
  }

  #redraw(): void {
    this.#frame ??= setTimeout(() => this.#draw(), Math.max(0, this.#drawnAt + FRAME_MS - performance.now()));
  }

  #draw(): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    if (!this.#display.isOpen) return;
    const browser = this.#browser;
    const item = browser.selected?.item;
    const { model, link } = this.#feed;
    this.#preview.follow(item, model.isBusy(item));
    const hints = this.#actions().map(({ key, label }): Hint => [key, label]);
    const scene = {
      browser,
      hints,
      approval: model.approvalOf(item),
      preview: this.#preview.text,
      zoomed: this.#zoomed,
      online: link.online,
      warning: model.pooled.warnings[0],
    };
    this.#display.show(layOut({ ...scene, dialog: this.#dialog, notice: this.#notice?.line }, this.#display.size));
    this.#drawnAt = performance.now();
  }

  #actions(): Action[] {
    const item = this.#browser.selected?.item;
    const perform: Controls["perform"] = (work, done, doing) => {
      if (doing) this.#tell([[` ${doing}`, "faint"]], Number.POSITIVE_INFINITY);
      void work
        .then(
          (result) => this.#tell([[` ${typeof done === "string" ? done : done(result)}`, "good"]], NOTICE_MS),
          (error) => this.#fail(error),
        )
        .then(() => this.#feed.pools.now());
    };
    const open = (dialog: Dialog) => {
      this.#dialog = dialog;
    };
    const attach = (uuid: string) => void this.#attach(uuid).catch((error) => this.#fail(error));
    return actionsFor(
      {
        client: this.client,
        model: this.#feed.model,
        diffsShown: this.#diffsShown,
        perform,
        attach,
        open,
        redraw: () => this.#redraw(),
      },
      item,
      this.#feed.model.approvalOf(item),
    );
  }

  #onKey(key: string | undefined, bytes: string): void {
    const browser = this.#browser;
    this.#notice = undefined;
    const dialog = this.#dialog;
    if (dialog) {
      // One that has finished may have opened the next.
      if ((key === "ctrl+c" || dialog.onKey(key, bytes)) && this.#dialog === dialog) this.#dialog = undefined;
    } else if (key === "q" || key === "ctrl+c") this.#feed.close();
    else if (key === "?" || key === "shift+/" || key === "shift+?") this.#dialog = helpDialog();
    else if (key === "space" || (key === "escape" && this.#zoomed)) this.#zoomed = !this.#zoomed;
    else if (key === "escape") browser.setFilter("");
    else if (key === "/") {
      const title = "Filter by path, status or provider";
      this.#dialog = textDialog(title, "filter", (text) => browser.setFilter(text), browser.filter);
    } else {
      this.#dialog = this.#actions()
        .find((action) => action.key === key)
        ?.run();
      browser.onKey(key);
    }
    this.#redraw();
  }

  async #attach(uuid: string): Promise<void> {
    this.#preview.follow(undefined);
    this.#display.close();
    try {
      const { exit_code, path } = await attachToAgent(this.client, uuid);
      if (exit_code !== 0) throw new Error(`Attaching failed. To see why: orcr agent attach /${path}`);
    } finally {
      this.#display.open();
    }
  }

  /** A failure stays until the next key. */
  #fail(error: unknown): void {
    this.#tell([[` ${messageOf(error)}`, "bad"]], Number.POSITIVE_INFINITY);
  }

  #tell(line: StyledLine, forMs: number): void {
    this.#notice = { line, until: Date.now() + forMs };
    this.#redraw();
  }
}
