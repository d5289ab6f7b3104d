// The buttons and fields through which the owner acts.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { recall, refresh, remember, Text, uncover, useFreshGesture } from "./kit.js";
import { Report } from "./report.js";

/** May give a sentence that says what came of it, and then lines that a program printed. */
type Deed = () => Promise<unknown>;

export interface Acting {
  isBusy: boolean;
  /** Says whether it succeeded. */
  run(deed: Deed, doing?: string): Promise<boolean>;
  /** What is under way, or what came of the last deed. */
  report: ComponentChildren;
}

export function useActing(): Acting {
  const [{ isBusy = false, news, failure }, setState] = useState<{ isBusy?: boolean; news?: string; failure?: string }>(
    {},
  );
  async function run(deed: Deed, doing?: string) {
    setState({ isBusy: true, news: doing });
    try {
      const said = await deed();
      setState({ news: typeof said === "string" ? said : undefined });
      return true;
    } catch (error) {
      setState({ failure: (error as Error).message });
      return false;
    } finally {
      refresh();
    }
  }
  const text = failure ?? news;
  return { isBusy, run, report: text && <Report text={text} tone={failure ? "bad" : isBusy ? "plain" : "good"} /> };
}

interface ButtonProps {
  acting: Acting;
  deed: Deed;
  doing?: string;
  class?: string;
  children: ComponentChildren;
}

export const Do = ({ acting, deed, doing, class: look = "", children }: ButtonProps) => (
  <Guarded class={look} disabled={acting.isBusy} onPress={() => acting.run(deed, doing)}>
    {children}
  </Guarded>
);

/** Takes no press that began before it was in view. */
export function Guarded(props: { onPress(): unknown; disabled?: boolean; class: string; children: ComponentChildren }) {
  const { isAwake, guard } = useFreshGesture(true);
  return (
    <button
      type="button"
      class={`button ${props.class}`}
      aria-disabled={!isAwake}
      disabled={props.disabled}
      onClick={guard(props.onPress)}
    >
      {props.children}
    </button>
  );
}

export function Sheet({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const sheet = dialog.current;
    sheet?.showModal();
    return () => {
      // Closing it, unlike removing it, gives the focus back to the button that opened it.
      sheet?.close();
      uncover();
    };
  }, []);
  return (
    <dialog class="sheet card" ref={dialog} aria-label={title} onClose={onClose}>
      <h2>
        <Text text={title} />
      </h2>
      <button type="button" class="button cancel" onClick={onClose}>
        Cancel
      </button>
      {children}
    </dialog>
  );
}

/** For what cannot be taken back: it asks first, and says what follows. */
export function Confirmed(props: ButtonProps & { question: string; detail: string }) {
  const { acting, deed, doing, question, detail, class: look = "danger", children } = props;
  const [isAsking, setAsking] = useState(false);
  function confirm() {
    setAsking(false);
    void acting.run(deed, doing);
  }
  return (
    <>
      <button type="button" class={`button ${look}`} disabled={acting.isBusy} onClick={() => setAsking(true)}>
        {children}
      </button>
      {isAsking && (
        <Sheet title={question} onClose={() => setAsking(false)}>
          <p class="quiet">{detail}</p>
          <Guarded class={`${look} solid`} onPress={confirm}>
            {children}
          </Guarded>
        </Sheet>
      )}
    </>
  );
}

/** A field may be drawn anew while its text is being sent, and the new one must be emptied too. */
const openDrafts = new Map<string, (text: string) => void>();

/** Text that outlasts a visit to another screen. */
export function useDraft(name: string) {
  const [text, setText] = useState(() => recall(`draft ${name}`) ?? "");
  useLayoutEffect(() => {
    openDrafts.set(name, setText);
    return () => void (openDrafts.get(name) === setText && openDrafts.delete(name));
  }, [name]);
  function keep(next: string) {
    setText(next);
    openDrafts.get(name)?.(next);
    remember(`draft ${name}`, next);
  }
  return [text, keep] as const;
}

interface ComposerProps {
  acting: Acting;
  draft: string;
  label: string;
  verb: string;
  mayBeEmpty?: boolean;
  send(text: string): Promise<unknown>;
}

export function Composer({ acting, draft, label, verb, mayBeEmpty, send }: ComposerProps) {
  const [text, setText] = useDraft(draft);
  const canSend = !acting.isBusy && (mayBeEmpty || text.trim() !== "");
  async function submit() {
    if (canSend && (await acting.run(() => send(text.trim())))) setText("");
  }
  return (
    <div class="composer">
      <textarea
        aria-label={label}
        placeholder={label}
        rows={1}
        value={text}
        readOnly={acting.isBusy}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && void submit()}
      />
      <Guarded class={text.trim() || mayBeEmpty ? "primary" : ""} disabled={!canSend} onPress={submit}>
        {verb}
      </Guarded>
    </div>
  );
}
