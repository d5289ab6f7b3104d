// Run by the hook while no server listens: decides an unguarded agent's call by its mode. Exit 1 makes the call wait.
import { replyTo } from "../driver.js";
import { builtIn } from "../list.js";
import { callOf, readPayload } from "../session/hook.js";
import { loadBounds, modeVerdict } from "./modes.js";

const [name, dir = "", file = ""] = process.argv.slice(2);
const driver = builtIn.find((candidate) => candidate.name === name);
if (!driver) process.exit(1);
const bounds = loadBounds(dir);
const verdict = modeVerdict(callOf(readPayload(dir, file), driver, bounds.cwd), bounds, driver);
if (verdict === "ask" && driver.dialogKeys) process.exit(1);
console.log(JSON.stringify(driver.reply("gate", replyTo(verdict))));
