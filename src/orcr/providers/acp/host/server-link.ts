import { EventEmitter } from "node:events";
import { createServer } from "node:net";
import type { ToolCall } from "../../../contract/tool-call.js";
import type { Verdict } from "../../../permissions/decide.js";
import { isGuarded } from "../../bounds.js";
import { HostLink, type HostMethods, hostSocket, LinkClosedError, type ListenerMethods } from "../link.js";
import type { PaneScreen } from "./pane.js";

const NO_RULE = /^(mode:.*|unattended|orcr)$/;
const UNCHECKED: Verdict = { say: "refuse", by: "orcr", why: "orcr could not check this call." };

/** The host's end of the link. Servers come and go, and the latest one to connect is the one that is asked. */
export class ServerLink {
  #link: HostLink<ListenerMethods> | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly dir: string,
    private readonly pane: PaneScreen,
  ) {}

  async listen(methods: HostMethods): Promise<void> {
    const server = createServer((socket) => {
      this.#link = new HostLink(socket, methods);
      this.#events.emit("connected");
    });
    await EventEmitter.once(server.listen(hostSocket(this.dir)), "listening");
  }

  /** Puts on record a call that the program made without asking. Gives the deny rule that forbids it, if one does. */
  async report(call: ToolCall): Promise<string | undefined> {
    const verdict = await this.gate({ ...call, alreadyRan: true });
    return verdict.say === "refuse" && !NO_RULE.test(verdict.by) ? verdict.by : undefined;
  }

  /** With no server the mode decides, unless there are deny rules to keep: then the call waits for the next one. */
  async gate(call: ToolCall): Promise<Verdict> {
    for (;;) {
      try {
        if (this.#link?.socket.destroyed === false) return await this.#link.call("gate", call);
        if (!isGuarded(this.dir)) return (await import("../../../permissions/judge.js")).judgeAlone(this.dir, call);
        this.pane.show("(A call waits for orcr's server. Any orcr command starts one.)");
        await EventEmitter.once(this.#events, "connected");
      } catch (error) {
        if (!(error instanceof LinkClosedError)) return UNCHECKED;
      }
    }
  }
}
