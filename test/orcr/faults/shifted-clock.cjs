// Preloaded into a test's own processes: moves their clock by the milliseconds in the file that CLOCK_SHIFT names.
const { readFileSync } = require("node:fs");

const realNow = Date.now;
const now = () => realNow() + Number(readFileSync(process.env.CLOCK_SHIFT, "utf8"));
Date.now = now;
globalThis.Date = new Proxy(Date, {
  construct: (Real, args, Made) => Reflect.construct(Real, args.length > 0 ? args : [now()], Made),
});
