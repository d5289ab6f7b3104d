// What this tab remembers until it closes. A browser may forbid storage or run out of it, and then it forgets.
const keyOf = (name: string) => `orpc-agent ${document.body.dataset.base} ${name}`;

export function recall(name: string): string | undefined {
  try {
    return sessionStorage.getItem(keyOf(name)) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Empty text forgets. */
export function remember(name: string, text: string): void {
  try {
    if (text) sessionStorage.setItem(keyOf(name), text);
    else sessionStorage.removeItem(keyOf(name));
  } catch {
    // Nothing depends on it.
  }
}
