// Makes the console's calls that may concern a pool, as any command would. The server starts it.
import { errorBody } from "../../contract/errors.js";
import type { RelayReply, RelayRequest } from "../../server/console-relay.js";
import { poolsOf } from "../../system/home.js";
import { Client } from "../client.js";
import { pooledFleet } from "./listings.js";

const client = new Client({ cwd: process.env.PWD });
const reply = (message: RelayReply) => process.send?.(message);

process.on("disconnect", () => process.exit());
process.on("message", ({ id, method, params }: RelayRequest) => {
  const work = method === "pooled" ? pooledFleet(client, poolsOf(client.home)) : client.call(method, params as never);
  work.then(
    (result) => reply({ id, result }),
    (error) => reply({ id, error: errorBody(error) }),
  );
});
