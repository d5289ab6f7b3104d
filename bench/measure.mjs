export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timeBatch(work, count) {
  const start = performance.now();
  for (let i = 0; i < count; i++) await work();
  return (performance.now() - start) / count;
}

/** Warms `work` up and finds how many runs fill one round. */
async function batchSize(work, roundMs) {
  await work();
  let count = 1;
  while ((await timeBatch(work, count)) * count < roundMs) count *= 2;
  return Math.ceil(roundMs / (await timeBatch(work, count * 2)));
}

/**
 * The median milliseconds for one run of each named function. They take turns, round by round,
 * so that drift in the machine's speed touches them all alike.
 */
export async function measure(contenders, { rounds = 15, roundMs = 25 } = {}) {
  const runs = [];
  for (const [name, work] of Object.entries(contenders)) {
    runs.push({ name, work, count: await batchSize(work, roundMs), times: [] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const { work, count, times } of runs) times.push(await timeBatch(work, count));
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, median(times)]));
}

const duration = (ms) => (ms < 1 ? `${(ms * 1000).toFixed(1)} µs` : `${ms.toFixed(1)} ms`);

/** Prints one figure beside its goal. A miss makes the run exit 1. */
export function report(work, value, { atMost, atLeast, unit = "×", note = "" } = {}) {
  const missed = value > atMost || value < atLeast;
  if (missed) process.exitCode = 1;
  const goal = atMost !== undefined ? `≤ ${atMost}` : atLeast !== undefined ? `≥ ${atLeast}` : "";
  const figure = `${value.toFixed(2)} ${unit}`;
  console.log(`${work.padEnd(66)}${figure.padStart(11)}  ${goal.padEnd(8)}${missed ? "MISSED " : ""}${note}`);
}

export function reportRatio(work, ms, baselineMs, goal) {
  report(work, ms / baselineMs, { ...goal, note: `${duration(ms)} against ${duration(baselineMs)}` });
}

/** As `reportRatio`, for work that includes its baseline: it also says how much time is added. */
export function reportAdded(work, ms, baselineMs, goal) {
  report(work, ms / baselineMs, { ...goal, note: `adds ${duration(ms - baselineMs)} to ${duration(baselineMs)}` });
}

/** Megabytes of heap that survive a full collection. */
export function heapMB() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}
