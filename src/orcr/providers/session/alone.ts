// Run by the hook while no server listens: decides an unguarded agent's call by its mode. Exit 1 makes the call wait.
import { judgeAlone } from "../../permissions/judge.js";
import { builtIn } from "../list.js";
import { callIn } from "./hook.js";
import { replyTo, waitsAtGate } from "./replies.js";

const [name, dir = "", file = ""] = process.argv.slice(2);
const driver = builtIn.find((candidate) => candidate.name === name);
if (!driver) process.exit(1);
const call = callIn(dir, file, driver);
const verdict = judgeAlone(dir, call);
if (waitsAtGate(verdict, driver)) process.exit(1);
console.log(JSON.stringify(driver.reply("gate", replyTo(verdict, call))));
