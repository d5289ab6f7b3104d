// Run by the hook while no server listens: decides an unguarded agent's call by its mode. Exit 1 makes the call wait.
import { judgeAlone } from "../../permissions/judge.js";
import type { Driver } from "../driver.js";
import { builtIn } from "../list.js";
import { placed } from "../placement.js";
import { callIn, readPayload } from "./hook.js";
import { replyTo, waitsAtGate } from "./replies.js";

const [name, dir = "", file = ""] = process.argv.slice(2);
const driver = builtIn.find((program): program is Driver => program.name === name && "view" in program);
if (!driver) process.exit(1);
const call = callIn(dir, file, driver);
const verdict = judgeAlone(dir, call);
if (waitsAtGate(verdict, driver)) process.exit(1);
const reply = placed(dir, driver, readPayload(dir, file), replyTo(verdict, call));
console.log(JSON.stringify(driver.reply("gate", reply)));
