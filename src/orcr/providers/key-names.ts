// Keys as users spell them in their programs' settings.

/** Whether every terminal can send the key. */
export const isPressable = (key: string): boolean => /^(enter|escape|ctrl\+[a-z]|alt\+([a-z]|enter))$/.test(key);

export const plainSpelling = (keys: string) =>
  keys
    .trim()
    .toLowerCase()
    .replace(/\breturn\b/g, "enter")
    .replace(/\besc\b/g, "escape")
    .replace(/\bcontrol\b/g, "ctrl")
    .replace(/\b(meta|opt|option)\b/g, "alt");
