import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { bundleWorkflowCode } from "@temporalio/worker";

writeFileSync("bundle.js", (await bundleWorkflowCode({ workflowsPath: resolve("workflows.mjs") })).code);
