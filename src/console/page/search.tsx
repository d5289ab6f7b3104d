import { useLayoutEffect, useRef } from "preact/hooks";

/** Takes its value only when that changes from outside, since the page is drawn again while someone types. */
export function useFieldValue(value = "") {
  const input = useRef<HTMLInputElement>(null);
  const show = () => {
    const field = input.current;
    if (field && (field.value !== value || field.validity.badInput)) field.value = value;
  };
  useLayoutEffect(show, [value]);
  return { input, show };
}

export function SearchBox({ label, value, onSearch }: { label: string; value?: string; onSearch(text: string): void }) {
  const { input } = useFieldValue(value);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={1000}
      ref={input}
      onInput={(event) => onSearch(event.currentTarget.value)}
    />
  );
}
