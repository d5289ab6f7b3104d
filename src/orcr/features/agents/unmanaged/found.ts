export const unmanagedPath = (...names: string[]) =>
  [
    "unmanaged",
    ...names.map((name) =>
      name
        .toLowerCase()
        .replace(/[^a-z0-9_]/g, "_")
        .slice(0, 64),
    ),
  ].join("/");
