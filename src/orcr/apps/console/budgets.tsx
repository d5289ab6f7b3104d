// How much of each daily budget has been used.
import type { Budget } from "../../contract/schemas/budget.js";
import { until } from "../fleet/cells.js";
import { useRead } from "./api.js";
import { Notice, Text } from "./kit.js";
import { compact, Meter } from "./meter.js";

const EVERY_MS = 10_000;
const NEARLY_SPENT = 0.8;

const dollars = new Intl.NumberFormat(undefined, { style: "currency", currency: "USD" }).format;

function Cap({ name, used, most, figure }: { name: string; used: number; most: number; figure: string }) {
  const share = used >= most ? 1 : used / most;
  return (
    <Meter
      name={name === "**" ? "All agents" : name}
      figure={figure}
      share={share}
      tone={share === 1 ? "bad" : share < NEARLY_SPENT ? "good" : "warn"}
    />
  );
}

const Caps = ({ budget: { pattern, tokens, max_tokens, dollars: spent, max_dollars } }: { budget: Budget }) => (
  <>
    {max_dollars !== null && (
      <Cap name={pattern} used={spent} most={max_dollars} figure={`${dollars(spent)} of ${dollars(max_dollars)}`} />
    )}
    {max_tokens !== null && (
      <Cap
        name={pattern}
        used={tokens}
        most={max_tokens}
        figure={`${compact(tokens)} of ${compact(max_tokens)} tokens`}
      />
    )}
  </>
);

export function Budgets() {
  const budgets = useRead("budget.ls", {}, EVERY_MS).data?.budgets ?? [];
  if (!budgets[0]) return null;
  return (
    <section aria-label="Budgets">
      <h2>
        Today's budgets <span class="quiet aside">reset in {until(budgets[0].resets_at)}</span>
      </h2>
      <ul class="meters card">
        {budgets.map((budget) => (
          <Caps key={budget.pattern} budget={budget} />
        ))}
      </ul>
      {budgets.map(
        ({ pattern, held }) =>
          held && (
            <Notice key={pattern} tone="warn">
              <Text text={`Work under ${pattern} is held. ${held}`} />
            </Notice>
          ),
      )}
    </section>
  );
}
