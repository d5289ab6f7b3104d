import { expect, onTestFinished, test, vi } from "vitest";
import { TurnTable } from "../../../dist/orcr/features/agents/turn-table.js";
import { MIGRATIONS } from "../../../dist/orcr/server/migrations.js";
import { Store } from "../../../dist/orcr/system/store/store.js";

test("an agent's next and latest turns are found without sorting or scanning its history", () => {
  const store = new Store(":memory:", MIGRATIONS);
  const turns = new TurnTable(store);
  const put = (id: string, state: string, more = {}) =>
    turns.put({ id, agent: "a", state, ended_at: null, usage: [], ...more });
  put("answered", "completed", { taken: 1 });
  put("waiting", "pending");
  put("steering", "pending", { steer: true });
  const spies = [vi.spyOn(store, "get"), vi.spyOn(store, "all")];
  onTestFinished(() => void vi.restoreAllMocks());

  expect(turns.nextToDeliver("a").id).toBe("waiting");
  expect(turns.nextToDeliver("a", { onlySteering: true }).id).toBe("steering");
  expect(turns.latest("a").id).toBe("steering");
  expect(turns.idsNewestFirst("a", 3)).toEqual(["steering", "waiting", "answered"]);
  for (const [sql, ...values] of spies.flatMap(({ mock }) => [...mock.calls])) {
    expect(JSON.stringify(store.all(`EXPLAIN QUERY PLAN ${sql}`, ...values)), sql).not.toMatch(/SCAN|TEMP B-TREE/);
  }
});
