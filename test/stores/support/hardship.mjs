// Uses a store under a hardship that only a process of its own can be put to, and prints what happened as JSON.
import { caller, manager, openStore, runtimeOn } from "./app.mjs";

const [path, hardship, ...details] = process.argv.slice(2);

const hardships = {
  /** The test has capped the size of this process's files. */
  async full() {
    const reported = [];
    const store = await openStore(path, { drainMs: 100 });
    const runtime = runtimeOn(store, { onError: (error) => reported.push(error), audit: { onSinkError() {} } });
    const asked = [];
    let result = { approval: {} };
    while (result.approval) {
      result = await runtime.invoke("refund", `${asked.length}`.padEnd(5000), caller);
      if (result.approval) asked.push(result.approval.id);
    }
    let strict = { status: "completed" };
    while (strict.status === "completed") strict = await runtime.invoke("echo", 1, caller);
    await store.close();
    const { code, retryable, cause } = result.error;
    const outages = reported.map((error) => error.cause.message);
    return { asked, code, retryable, cause: cause.message, strict: strict.error.code, outages };
  },
  /** As `full`, with no strict mode. `ending` is how the process goes. */
  async lossy(ending) {
    const reported = [];
    const store = await openStore(path, { drainMs: 100, maxQueuedEvents: 100 });
    const runtime = runtimeOn(store, { onError: ({ message }) => reported.push(message), audit: { strict: false } });
    let completed = 0;
    for (let n = 0; n < 1000; n++) if ((await runtime.invoke("echo", n, caller)).status === "completed") completed++;
    if (ending === "close") await store.close().then(runtime.flush);
    console.log(JSON.stringify({ completed, reported }));
    process.exit(0);
  },
  async exit() {
    const runtime = runtimeOn(await openStore(path), { audit: { strict: false } });
    const ask = async (n) => (await runtime.invoke("refund", n, caller)).approval.id;
    const ids = [await ask(1), await ask(2), await ask(3)];
    for (let n = 0; n < 50; n++) await runtime.invoke("echo", n, caller);
    await runtime.approvals.cancel(ids[0]);
    await runtime.approvals.decide(ids[1], { status: "rejected", approver: manager });
    await runtime.approvals.decide(ids[2], { status: "approved", approver: manager });
    process.exit(0);
  },
  async unwritable() {
    // Permissions do not bind root. The driver is loaded first, since nobody else may be able to read it.
    await (await openStore(":memory:")).close();
    if (process.getuid() === 0) process.setuid("nobody");
    const refusal = (...args) => openStore(...args).then(String, (error) => error.message);
    return [await refusal(path), await refusal(path, { readOnly: true }), await refusal(`${path}.new`)];
  },
};
console.log(JSON.stringify(await hardships[hardship](...details)));
