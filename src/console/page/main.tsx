import { render } from "preact";
import { useEffect } from "preact/hooks";
import { OWN_PAGES } from "../shared/http.js";
import { api, type ViewerSession } from "./api.js";
import { Catalogue } from "./catalogue.js";
import { Icon, type IconName } from "./icons.js";
import { Inbox } from "./inbox/inbox.js";
import { LIVE_MS, useLoad } from "./load.js";
import { Await, Empty, Notice, Who } from "./parts.js";
import { href, Link, useRoute } from "./router.js";
import { HostScreen } from "./screen.js";
import { Timeline } from "./trail/timeline.js";
import { Trail } from "./trail/trail.js";

const THEME_KEY = "orpc-agent-theme";
const { dataset } = document.documentElement;
const title = document.title;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme || system) === "dark" ? "light" : "dark";
  // Going back to the system's theme means following it again.
  localStorage.setItem(THEME_KEY, dataset.theme === system ? "" : dataset.theme);
}

const Tab = (props: { path: string; icon: IconName; label: string; current: boolean; count?: string }) => (
  <Link to={href(props.path)} current={props.current}>
    <Icon name={props.icon} /> {props.label} {props.count && <span class="count">{props.count}</span>}
  </Link>
);

const SignedOut = () => (
  <Empty icon="lock" title="You are signed out">
    <a href={location.href}>Reload</a> to sign in again.
  </Empty>
);

function App() {
  const route = useRoute();
  const session = useLoad("session", (signal) => api.session({}, { signal }), 30 * LIVE_MS);
  const pending = useLoad("pending", (signal) => api.approvals.count({}, { signal }), LIVE_MS);
  const count = pending.data ? pending.data.toLocaleString() : undefined;
  useEffect(() => {
    document.title = count ? `(${count}) ${title}` : title;
  }, [count]);

  const view = route.path[0] ?? "approvals";
  const isSignedOut = pending.error?.status === 401;
  function content(known: ViewerSession) {
    if (view === "audit") return <Trail route={route} byName={known.findsActorsByName} />;
    if (view === "timeline") return <Timeline route={route} />;
    if (view === "catalogue") return <Catalogue route={route} />;
    if (OWN_PAGES.includes(view)) return <Inbox route={route} session={known} />;
    if (known.screens.some(({ name }) => name === view)) return <HostScreen key={view} name={view} route={route} />;
    return (
      <Empty icon="lock" title="Not found">
        There is no such screen, or it is not yours to see.
      </Empty>
    );
  }
  return (
    <>
      <header class="top">
        <span class="brand">
          <Icon name="shield" /> <span class="clip">{title}</span>
        </span>
        <nav aria-label="Sections">
          <Tab path="/approvals" icon="inbox" label="Inbox" current={view === "approvals"} count={count} />
          {session.data?.screens.map(({ name, label }) => (
            <Tab key={name} path={`/${name}`} icon="screen" label={label} current={view === name} />
          ))}
          {session.data?.hasTrail && (
            <Tab path="/audit" icon="trail" label="Audit" current={view === "audit" || view === "timeline"} />
          )}
          <Tab path="/catalogue" icon="catalogue" label="Catalogue" current={view === "catalogue"} />
        </nav>
        <span class={pending.error ? "pulse bad" : "pulse good"}>{pending.error ? "Offline" : "Live"}</span>
        <span class="viewer clip">{session.data && !isSignedOut && <Who person={session.data.viewer} />}</span>
        <button type="button" class="button subtle" aria-label="Switch theme" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
      </header>
      <main>
        {pending.error && pending.data !== undefined && (
          <Notice tone="bad">{pending.error.message} What you see may be out of date. Trying again…</Notice>
        )}
        {isSignedOut ? <SignedOut /> : <Await of={session.data ? { data: session.data } : session}>{content}</Await>}
      </main>
    </>
  );
}

try {
  dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
} catch {
  // A browser may forbid storage, and then follows the system's theme.
}
render(<App />, document.body);
