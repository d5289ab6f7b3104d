import { scaffold as write } from "../../../client/local/scaffold.js";
import { command } from "../command.js";

export const scaffold = command({
  name: "scaffold",
  summary: "Make a workflow project that runs at once",
  args: ["[DIR]"],
  examples: ["orcr scaffold my_workflow"],
  async run({ args: [dir = "."] }) {
    const result = write(dir);
    return { result, text: `Wrote ${result.files.join(", ")} in ${result.dir}. Run it there with: npm start` };
  },
});
