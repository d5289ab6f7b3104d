const plain = (text: string) => text.toLowerCase().normalize();

/** Tests whether each word of a search is somewhere in the texts, in any case. */
export function matcherOf(search: string): (texts: readonly (string | undefined)[]) => boolean {
  const words = plain(search).split(/\s+/);
  return (texts) => {
    const whole = plain(texts.join("\n"));
    return words.every((word) => whole.includes(word));
  };
}
