import { useState } from "preact/hooks";
import type { CatalogueEntry } from "../wire.js";
import { apiHref, useApi } from "./api.js";
import { Await, Badge, Empty, Risk, SURFACE_NAMES, SURFACES } from "./parts.js";
import { href, Link, type Route } from "./router.js";
import { Text } from "./values/text.js";

const GATE_TONES = { approval: "warn", policy: "severe", limit: "info", redaction: "good" };

function Entry({ entry }: { entry: CatalogueEntry }) {
  const { id, description, risk, sideEffect, surfaces, gates, tags } = entry;
  return (
    <li class="entry">
      <div>
        <h2>
          <Text text={id} />
        </h2>
        <p class="quiet">
          <Text text={description} />
        </p>
        <div class="badges">
          <Risk risk={risk} />
          <Badge>side effect: {sideEffect}</Badge>
          {tags.map((tag) => (
            <span key={tag} class="quiet">
              #<Text text={tag} />
            </span>
          ))}
        </div>
      </div>
      <div>
        <h3>Reached from</h3>
        <div class="badges">
          {surfaces.map((surface) => (
            <Badge key={surface}>{SURFACE_NAMES[surface]}</Badge>
          ))}
          {surfaces.length === 0 && <span class="quiet">No surface</span>}
        </div>
      </div>
      <div>
        <h3>Gates</h3>
        <ul class="gates">
          {gates.map(({ kind, text }, index) => (
            <li key={index} class={GATE_TONES[kind]}>
              <strong>{kind}</strong> <Text text={text} />
            </li>
          ))}
        </ul>
        {gates.length === 0 && <span class="quiet">Only its own middleware</span>}
      </div>
    </li>
  );
}

const mentions = ({ id, description, tags }: CatalogueEntry, words: string) =>
  [id, description, ...tags].join("\n").toLowerCase().includes(words.trim().toLowerCase());

export function Catalogue({ route: { query } }: { route: Route }) {
  const catalogue = useApi<CatalogueEntry[]>(apiHref("/catalogue"));
  const [words, setWords] = useState("");
  const reachedFrom = (surface?: string) =>
    catalogue.data?.filter(({ surfaces }) => !surface || surfaces.some((name) => name === surface)) ?? [];
  const shown = reachedFrom(query.surface).filter((entry) => mentions(entry, words));
  return (
    <div class="view">
      <header>
        <div>
          <h1>Catalogue</h1>
          <p class="quiet">What each surface can reach, and behind which gates.</p>
        </div>
      </header>
      <search class="toolbar">
        <div class="segments">
          {[undefined, ...SURFACES].map((surface) => (
            <Link key={surface} to={href("/catalogue", { surface })} current={query.surface === surface}>
              {surface ? SURFACE_NAMES[surface] : "All"} <span class="quiet">{reachedFrom(surface).length}</span>
            </Link>
          ))}
        </div>
        <input
          type="search"
          aria-label="Search capabilities"
          placeholder="Search capabilities"
          onInput={(event) => setWords(event.currentTarget.value)}
        />
      </search>
      <Await of={catalogue}>
        {() =>
          shown.length > 0 ? (
            <ul class="card">
              {shown.map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
            </ul>
          ) : (
            <Empty icon="catalogue" title="No capabilities">
              Nothing that you may see matches.
            </Empty>
          )
        }
      </Await>
    </div>
  );
}
