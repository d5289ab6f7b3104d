import { matcherOf } from "../shared/search.js";
import { api, type CatalogueEntry } from "./api.js";
import { useLoad } from "./load.js";
import { Await, Badge, Empty, Risk, SURFACE_NAMES, SURFACES } from "./parts.js";
import { href, Link, navigate, type PageRoute } from "./router.js";
import { SearchBox } from "./search.js";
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

const textsOf = ({ id, description, tags, risk, sideEffect, gates }: CatalogueEntry) => [
  ...[id, description, `${risk} risk`, sideEffect],
  ...tags.map((tag) => `#${tag}`),
  ...gates.map(({ kind, text }) => `${kind} ${text}`),
];

export function Catalogue({ route: { query } }: { route: PageRoute }) {
  const catalogue = useLoad("catalogue", (signal) => api.catalogue({}, { signal }));
  const matches = matcherOf(query.q ?? "");
  const reachedFrom = (surface?: string) =>
    catalogue.data?.filter(({ surfaces }) => !surface || surfaces.some((name) => name === surface)) ?? [];
  const shown = reachedFrom(query.surface).filter((entry) => matches(textsOf(entry)));
  return (
    <div class="view">
      <header>
        <div>
          <h1>Catalogue</h1>
          <p class="quiet">
            What each surface can reach, and behind which gates. Any policy can ask for approval; those known to are
            marked.
          </p>
        </div>
      </header>
      <search class="toolbar">
        <div class="segments">
          {[undefined, ...SURFACES].map((surface) => (
            <Link key={surface} to={href("/catalogue", { ...query, surface })} current={query.surface === surface}>
              {surface ? SURFACE_NAMES[surface] : "All"} <span class="quiet">{reachedFrom(surface).length}</span>
            </Link>
          ))}
        </div>
        <SearchBox
          label="Search capabilities"
          value={query.q}
          onSearch={(q) => navigate(href("/catalogue", { ...query, q }), { replace: true })}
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
