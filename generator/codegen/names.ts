/** `get-run` and `get_run` both give `GetRun`. */
export function pascalCase(name: string): string {
  const words = name.split(/[^A-Za-z\d]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  const joined = words.join("");
  return /^[A-Za-z]/.test(joined) ? joined : `Tool${joined}`;
}

export function lowerFirst(name: string): string {
  return name.charAt(0).toLowerCase() + name.slice(1);
}

/** Hands out names, and numbers one whose use, with any of `suffixes`, would clash with an earlier one. */
export function nameGiver(suffixes: string[], reserved: string[] = []): (wanted: string) => string {
  const taken = new Set(reserved);
  return (wanted) => {
    let name = wanted;
    for (let count = 2; suffixes.some((suffix) => taken.has(name + suffix)); count++)
      name = `${wanted}${count}`;
    for (const suffix of suffixes) taken.add(name + suffix);
    return name;
  };
}
