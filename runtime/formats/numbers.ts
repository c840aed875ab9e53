/** The number that `text` spells, or `text` itself where a double would turn it into another number. */
export function exactNumber(text: string): number | string {
  const value = Number(text);
  if (Number.isSafeInteger(value) && value !== 0) return value;
  if (/^[+-]?\d+$/.test(text))
    return value === 0 || String(value) === text.replace(/^\+?(-?)0*/, "$1") ? value : text;
  const whole = /^[+-]?(\d{16,})\.0+$/.exec(text)?.[1];
  if (whole && Number.isFinite(value)) return BigInt(whole) === BigInt(Math.abs(value)) ? value : text;
  const underflows = value === 0 && /^[^eE]*[1-9]/.test(text);
  return Number.isFinite(value) && !underflows ? value : text;
}
