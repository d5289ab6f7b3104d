// Machines of a pool: each is a scratch orcr home, with its own server and terminals.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { createHome } from "../../orcr/support/home.js";
import { endProcess, startProcess } from "../support/temporal.js";

let pools = 0;

/** A fresh pool on `temporal`, and a caller's home that is no worker. */
export async function createPool({ temporal, project, onEnd }) {
  const name = `pool_${++pools}`;
  const env = { TEMPORAL_ADDRESS: temporal.address };

  async function addWorker({ config = {}, flags = [], env: more = {} } = {}) {
    let child = null;
    const home = await createHome({
      config,
      env: { ...env, ...more },
      onEnd: (cleanUp) =>
        onEnd(() =>
          endProcess(child)
            .then(() => leave(home))
            .then(cleanUp),
        ),
    });
    const args = [project.orcr, "worker", "--pool", name, "--json", ...flags];
    const machine = {
      ...home,
      id: "",
      pid: () => child.pid,
      log: () => child.output(),
      async startWorker() {
        child = await startProcess(process.execPath, args, { cwd: home.cwd, env: home.env }, /"ok":true.*\n/);
        machine.id = /"worker":"(.*?)"/.exec(child.output())[1];
      },
      killWorker: () => endProcess(child),
      /** What its own server has, whatever the pool thinks. */
      agents: async (params = {}) => (await home.callHere("agent.ls", params)).agents,
    };
    await machine.startWorker();
    return machine;
  }

  async function addCaller(more = {}) {
    const home = await createHome({
      env: { ...env, ...more },
      onEnd: (cleanUp) => onEnd(() => leave(home).then(cleanUp)),
    });
    return home;
  }

  /** The workflow of the latest agent at `path`. Its `result()` comes once the pool has recorded the agent's end. */
  const workflowOf = (path, uuid) => temporal.client.workflow.getHandle(`orcr/${name}/${path}`, uuid);

  return { name, addWorker, addCaller, workflowOf };
}

/** A home's clean-up kills every agent that it reaches. */
const leave = (home) => rm(join(home.root, "pools"), { recursive: true, force: true });
