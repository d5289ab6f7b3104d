// Fix until the checks pass: the script runs them itself, and sends each failure to the same agent.
//   npx tsx examples/fleet/fix-until-green.ts [--agent claude]
import { spawnSync } from "node:child_process";
import { orcr } from "orpc-agent/orcr";
import { rehearse, sampleProject } from "./support.js";

const MAX_ROUNDS = 5;
const MOCK_FIXES = ["item.price + item.quantity - 1", "item.price * item.quantity"];

const { workplace } = sampleProject();
const check = () => spawnSync(process.execPath, ["check.mjs"], { cwd: workplace.cwd, encoding: "utf8" });

const fixer = await orcr.agent.run({ ...workplace, name: "fixer_{rand}" });
try {
  let rounds = 0;
  for (let result = check(); result.status !== 0; result = check()) {
    if (rounds === MAX_ROUNDS) throw new Error(`The checks still fail after ${rounds} rounds:\n${result.stderr}`);
    const fix = `export const total = (items) => items.reduce((sum, item) => sum + ${MOCK_FIXES[rounds++]}, 0);`;
    const request = `check.mjs fails. Fix price.mjs. Leave the check as it is, and do not run it.\n${result.stderr}`;
    await fixer.send(request + rehearse(`@write price.mjs ${fix}`));
    console.log(`Round ${rounds}: ${await fixer.answer()}`);
  }
  console.log("The checks pass.");
} finally {
  await fixer.kill({ done: true });
}
