// The form that starts an agent or adds a task.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { PERMISSION_MODES, type PermissionMode } from "../../contract/agent.js";
import type { PageDefaults } from "../../contract/console.js";
import { api, call } from "./api.js";
import { Guarded, useActing, useDraft } from "./controls.js";
import type { PageFeed } from "./feed.js";
import { at, Heading, Segments } from "./frame.js";
import { Await, navigate, useLoad } from "./kit.js";

/** Gives the address of what it started. */
async function start(isTask: boolean, form: FormData): Promise<string> {
  const text = (name: string) => `${form.get(name) ?? ""}`.trim() || undefined;
  const shared = {
    path: text("path") ?? `${isTask ? "task" : "agent"}_{rand}`,
    agent: text("agent"),
    model: text("model"),
    permissions: text("permissions") as PermissionMode,
    cwd: text("cwd"),
    trust: form.has("trust") || undefined,
    prompt: text("prompt"),
  };
  if (!isTask) {
    const { agent } = await call("agent.run", {
      ...shared,
      worktree: form.has("worktree") || undefined,
      pool: text("pool"),
    });
    return at(`/agent/${agent.uuid}`);
  }
  const own = {
    after: text("after")
      ?.split(/[\s,]+/)
      .filter(Boolean),
    check: text("check"),
    review: text("review"),
    land: form.has("land"),
  };
  const { task } = await call("task.add", { ...shared, ...own, prompt: shared.prompt ?? "" });
  return at(`/task/${task.path}`);
}

const Field = ({ label, wide, children }: { label: string; wide?: boolean; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: The control is among its children.
  <label class={wide ? "entry-field wide" : "entry-field"}>
    <span>{label}</span>
    {children}
  </label>
);

/** A phone must not put capitals or corrections into a name or a command. */
const Line = (props: { label: string; name: string; placeholder: string; wide?: boolean }) => (
  <Field label={props.label} wide={props.wide}>
    <input
      name={props.name}
      placeholder={props.placeholder}
      autocapitalize="off"
      autocorrect="off"
      autocomplete="off"
      spellcheck={false}
    />
  </Field>
);

/** The first option is the default. It sends nothing, and so leaves the choice to the server. */
const Choice = ({
  label,
  name,
  usual,
  options,
}: {
  label: string;
  name: string;
  usual: string;
  options: readonly string[];
}) => (
  <Field label={label}>
    <select name={name}>
      <option value="">{usual}</option>
      {options
        .filter((option) => option !== usual)
        .map((option) => (
          <option key={option}>{option}</option>
        ))}
    </select>
  </Field>
);

const Tick = ({ name, label }: { name: string; label: string }) => (
  <label class="tick">
    <input type="checkbox" name={name} /> {label}
  </label>
);

function Form({ isTask, defaults, pools }: { isTask: boolean; defaults: PageDefaults; pools: string[] }) {
  const acting = useActing();
  const form = useRef<HTMLFormElement>(null);
  // All of it is kept: a prompt that came back without its folder or permissions would be started with the wrong ones.
  const [draft, setDraft] = useDraft("new");
  const typed: Record<string, string> = JSON.parse(draft || "{}");
  useLayoutEffect(() => {
    for (const field of form.current?.querySelectorAll<HTMLInputElement>("[name]") ?? []) {
      if (field.type === "checkbox") field.checked = field.name in typed;
      else field.value = typed[field.name] ?? "";
    }
  }, [isTask, pools.length]);
  const entries = () => new FormData(form.current ?? undefined);
  async function submit() {
    const address = await start(isTask, entries());
    setDraft("");
    navigate(address, { replace: true });
  }
  return (
    <>
      <form
        class="body"
        ref={form}
        onInput={() => setDraft(JSON.stringify(Object.fromEntries(entries())))}
        onSubmit={(event) => event.preventDefault()}
      >
        <div class="entry-fields">
          <Field label="Prompt" wide>
            <textarea name="prompt" rows={4} placeholder="What should it do?" />
          </Field>
          <Line label="Name" name="path" placeholder="A random one" />
          <Choice label="Provider" name="agent" usual={defaults.provider} options={defaults.providers} />
          <Line label="Folder" name="cwd" placeholder={defaults.folder} wide />
          <Choice label="Permissions" name="permissions" usual={defaults.permissions} options={PERMISSION_MODES} />
          <Line label="Model" name="model" placeholder="The default" />
          {isTask && (
            <>
              <Line label="Check" name="check" placeholder="The project's own" wide />
              <Line label="After" name="after" placeholder="Other tasks" />
              <Choice label="Reviewer" name="review" usual="none" options={defaults.providers} />
              <Tick name="land" label="Land it once it passes" />
            </>
          )}
          {!isTask && pools.length > 0 && <Choice label="Pool" name="pool" usual="this machine" options={pools} />}
          {!isTask && <Tick name="worktree" label="In a git worktree of its own" />}
          <Tick name="trust" label="Tell the provider that the folder is trusted" />
        </div>
      </form>
      <footer>
        {acting.report}
        <div class="buttons">
          <Guarded
            class="primary"
            disabled={acting.isBusy || (isTask && !typed.prompt?.trim())}
            onPress={() => acting.run(submit)}
          >
            {isTask ? "Add the task" : "Start the agent"}
          </Guarded>
        </div>
      </footer>
    </>
  );
}

export function StartView({ kind = "agent", feed }: { kind?: string; feed: PageFeed }) {
  const defaults = useLoad("defaults", (signal) => api.defaults({}, { signal }));
  const isTask = kind === "task";
  const gist = isTask ? "It works unattended in a worktree, until its check passes." : "It stays for more prompts.";
  return (
    <>
      <Heading title={isTask ? "New task" : "New agent"} facts={[gist]}>
        <Segments current={kind} names={["agent", "task"]} to={(name) => at("/new", { kind: name })} />
      </Heading>
      <Await of={defaults}>
        {(loaded) => <Form isTask={isTask} defaults={loaded} pools={feed.model.pooled.pools} />}
      </Await>
    </>
  );
}
