function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] as number) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    row = next;
  }
  return row[b.length] as number;
}

/** The name that `typed` most resembles, or `undefined` if there are no names. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const word = typed.slice(0, 100).toLowerCase();
  const unlikeness = (name: string) => editDistance(word, name.toLowerCase()) / Math.max(word.length, name.length);
  return names.toSorted((a, b) => unlikeness(a) - unlikeness(b))[0];
}
