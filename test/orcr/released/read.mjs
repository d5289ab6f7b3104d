/** All that a home holds, as its server gives it out. */
export async function readWhole(client) {
  const call = (method, params = {}) => client.call(method, params);
  const { agents } = await call("agent.ls", { all: true });
  const { loops } = await call("loop.ls", { all: true });
  const { entries } = await call("audit.ls", { limit: 1000 });
  const { tasks } = await call("task.ls");
  const approvalIds = [...new Set(entries.flatMap(({ approval_id }) => approval_id ?? []))];
  const whole = {
    agents,
    turns: await Promise.all(agents.map(async ({ uuid }) => (await call("agent.logs", { target: uuid })).turns)),
    usage: await call("usage.sum", { by: ["path", "provider", "model"] }),
    loops,
    runs: await Promise.all(loops.map(async ({ name }) => (await call("loop.run.ls", { name, all: true })).runs)),
    logs: await Promise.all(loops.map(async ({ name }) => (await call("loop.logs", { name })).lines)),
    approvals: await Promise.all(approvalIds.map(async (id) => (await call("approval.show", { id })).approval)),
    entries,
    rules: await call("rule.ls"),
    tasks: await Promise.all(tasks.map(({ path }) => call("task.show", { target: path }))),
    trail: await call("audit.verify"),
  };
  // Some folders are stored, and some follow from where the home is now.
  return JSON.parse(JSON.stringify(whole).replace(/"(data_dir|log_dir)":"[^"]*?\/home\//g, '"$1":"'));
}
