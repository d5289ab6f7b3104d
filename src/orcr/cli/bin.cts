#!/usr/bin/env node
// Users' service files name this file, so it keeps its place.
// Loading the modules synchronously makes every command start sooner. Node 22.0 to 22.11 cannot.
if (process.features.require_module) require("../apps/cli/main.js");
else void import("../apps/cli/main.js");
