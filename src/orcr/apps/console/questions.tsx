// The questions, or the plan, that an agent is blocked on.
import { useId } from "preact/hooks";
import type { Question } from "../../contract/schemas/agent.js";
import { chosen } from "../../features/agents/questions.js";
import { call } from "./api.js";
import { type Acting, Guarded, useDraft } from "./controls.js";
import { LongText, Text } from "./kit.js";

interface Picked {
  choices: number[];
  words: string;
}

const NOTHING: Picked = { choices: [], words: "" };

const LONGEST_ANSWER = 2000;

/**
 * The server reads an answer as choices if it can, by their words or their numbers. This is the first spelling that it
 * reads as the owner meant: a typed 2 must not become the second choice, nor the choice "1,000" the one named "1".
 */
function answerOf(question: Question, { choices, words }: Picked = NOTHING): string {
  const read = (answer: string) => chosen([question], [answer]).flat().join("\n");
  const typed = words.trim();
  if (typed) return /^[\d\s,]+$/.test(typed) && read(typed) !== typed ? `"${typed}"` : typed;
  const meant = choices.map((index) => question.choices[index]);
  const byNumber = (zeros: string) => choices.map((index) => `${zeros}${index + 1}`).join(",");
  const spellings = [meant.join(","), byNumber("")].filter(({ length }) => length <= LONGEST_ANSWER);
  return spellings.find((answer) => read(answer) === meant.join("\n")) ?? byNumber("0000");
}

function Asked({ question, picked, onPick }: { question: Question; picked: Picked; onPick(picked: Picked): void }) {
  const { text, choices, multiple, plan } = question;
  const group = useId();
  function pick(index: number) {
    const others = multiple ? picked.choices.filter((other) => other !== index) : [];
    onPick({
      words: "",
      choices: multiple && picked.choices.includes(index) ? others : [...others, index].sort((a, b) => a - b),
    });
  }
  const label = plan ? "Or say what to change" : "Your own answer";
  return (
    <fieldset>
      <h2>{plan ? "Its plan" : "It asks"}</h2>
      <p class="prose">
        <LongText text={text} />
      </p>
      {choices.map((choice, index) => (
        <label key={index} class="choice">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={group}
            checked={picked.choices.includes(index)}
            onChange={() => pick(index)}
          />
          <Text text={choice} />
        </label>
      ))}
      <input
        type="text"
        aria-label={label}
        placeholder={label}
        value={picked.words}
        onInput={(event) => onPick({ choices: [], words: event.currentTarget.value })}
      />
    </fieldset>
  );
}

export function Questions({ target, questions, acting }: { target: string; questions: Question[]; acting: Acting }) {
  const [draft, setDraft] = useDraft(`answers ${target} ${JSON.stringify(questions)}`);
  const picks: Picked[] = draft ? JSON.parse(draft) : questions.map(() => NOTHING);
  const answers = questions.map((question, index) => answerOf(question, picks[index]));
  async function answer() {
    await call("agent.answer", { target, answers, questions });
    setDraft("");
  }
  return (
    <div class="questions card">
      {questions.map((question, index) => (
        <Asked
          key={index}
          question={question}
          picked={picks[index] ?? NOTHING}
          onPick={(picked) => setDraft(JSON.stringify(picks.with(index, picked)))}
        />
      ))}
      <Guarded class="primary" disabled={acting.isBusy || answers.includes("")} onPress={() => acting.run(answer)}>
        Answer
      </Guarded>
    </div>
  );
}
