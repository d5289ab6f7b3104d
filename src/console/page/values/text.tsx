import { codePoints, splitInvisible } from "./invisible.js";

/** Every string from outside goes through here: as text, apart from its neighbours' direction, with nothing unseen. */
export const Text = ({ text }: { text: string }) => (
  <bdi dir="ltr">
    {splitInvisible(text).map((run, index) =>
      index % 2 === 0 ? (
        run
      ) : (
        <mark key={index} class={run === "\r" ? "unseen usual" : "unseen"} title="An invisible character">
          {codePoints(run)}
        </mark>
      ),
    )}
  </bdi>
);
