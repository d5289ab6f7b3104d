// Kills the process in a write to a worktree's notes, once the file is emptied and before it is filled.
// The file that CUT_WRITE names says in which write, and is gone afterwards.
const fs = require("node:fs");

const { writeFileSync } = fs;
const countdown = process.env.CUT_WRITE;

fs.writeFileSync = (file, text, options) => {
  if (String(file).includes("/.notes/") && fs.existsSync(countdown)) {
    const left = Number(fs.readFileSync(countdown, "utf8")) - 1;
    writeFileSync(countdown, `${left}`);
    if (left === 0) {
      fs.rmSync(countdown);
      writeFileSync(file, "", options);
      process.kill(process.pid, "SIGKILL");
    }
  }
  writeFileSync(file, text, options);
};
require("node:module").syncBuiltinESMExports();
