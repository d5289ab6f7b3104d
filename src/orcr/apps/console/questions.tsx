// The questions, or the plan, that an agent is blocked on.
import type { Question } from "../../contract/schemas/agent.js";
import { call } from "./api.js";
import { type Acting, Guarded, useDraft } from "./controls.js";
import { LongText, Text } from "./kit.js";

interface Picked {
  choices: number[];
  words: string;
}

const NOTHING: Picked = { choices: [], words: "" };

const LONGEST_CHOICE = 150;

/** A choice goes by its own words, which may be a number, unless those would not get through in a list. */
function answerOf({ choices }: Question, picked: Picked = NOTHING): string {
  const named = picked.choices.map((index) => {
    const choice = choices[index] ?? "";
    return choice.includes(",") || choice !== choice.trim() || choice.length > LONGEST_CHOICE ? index + 1 : choice;
  });
  return picked.words.trim() || named.join(",");
}

function Asked({ question, picked, onPick }: { question: Question; picked: Picked; onPick(picked: Picked): void }) {
  const { text, choices, multiple, plan } = question;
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
      <h3>{plan ? "Its plan" : "It asks"}</h3>
      <p class="prose">
        <LongText text={text} />
      </p>
      {choices.map((choice, index) => (
        <label key={index} class="choice">
          <input
            type={multiple ? "checkbox" : "radio"}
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
      <Guarded
        class="primary"
        disabled={acting.isBusy || answers.includes("")}
        onPress={() => acting.run(() => call("agent.answer", { target, answers }).then(() => setDraft("")))}
      >
        Answer
      </Guarded>
    </div>
  );
}
