import type { Client } from "../../client/client.js";
import type { Model } from "../fleet/model.js";
import type { Dialog } from "./dialogs.js";

export interface Controls {
  client: Client;
  model: Model;
  /** By agent, the digest of the diff that was last shown. */
  diffsShown: Map<string, string>;
  /** Reports `done` when `work` is, or else why it failed, and `doing` until then. */
  perform<Result>(work: Promise<Result>, done: string | ((result: Result) => string), doing?: string): void;
  /** For a dialog that leads on to another. */
  open(dialog: Dialog): void;
  redraw(): void;
  attach(uuid: string): void;
}

export interface Action {
  key: string;
  label: string;
  run(): Dialog | undefined;
}

export const asks = (key: string, label: string, run: () => Dialog): Action => ({ key, label, run });
export const does = (key: string, label: string, work: () => void): Action => ({ key, label, run: () => void work() });
