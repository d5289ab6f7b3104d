import type { Client } from "../../client/client.js";
import { type Connection, Disconnected } from "../../client/connection.js";
import type { Input, Method, Output } from "../../contract/index.js";

/** Reads from the server without ever starting it: an open view must not undo `orcr server stop`. */
export class Link {
  #connection: Connection | undefined;

  constructor(
    private readonly client: Client,
    private readonly onChange: () => void,
  ) {}

  get online(): boolean {
    return this.#connection?.open === true;
  }

  async connect(): Promise<void> {
    const connection = await this.client.connectIfRunning();
    if (!connection) return;
    this.close();
    this.#connection = connection;
    connection.socket.once("close", this.onChange);
    this.onChange();
  }

  async read<M extends Method>(method: M, params: Input<M>, isPooled = false): Promise<Output<M>> {
    if (!this.#connection?.open) throw new Disconnected(true);
    if (isPooled) return this.client.call(method, params);
    return (await this.#connection.request(this.client.frame(method, params))) as Output<M>;
  }

  close(): void {
    this.#connection?.socket.destroy();
  }
}
