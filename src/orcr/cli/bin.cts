#!/usr/bin/env node
// Loading the modules synchronously makes every command start sooner. Node 22.0 to 22.11 cannot.
if (process.features.require_module) require("./main.js");
else void import("./main.js");
