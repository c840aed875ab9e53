/** The times at the end of listings, which a copy of the files does not reset. */
import type { Listing } from "./listing.js";

const TIME_ZONE = / (?:[A-Z]{3,5}|[-+]\d{2,4})\b/;
/** More than any difference between two time zones. */
export const ZONE_SLACK_MS = 26 * 60 * 60 * 1000;

/** How much later one run stopped than another. NaN where their listings do not show it. */
export function stopLead(one: Listing, other: Listing): number {
  const [zone, otherZone] = [one, other].map(({ stopTime }) => stopTime?.match(TIME_ZONE)?.[0]);
  const lead = stopInstant(one) - stopInstant(other);
  return zone === otherZone || Math.abs(lead) > ZONE_SLACK_MS ? lead : Number.NaN;
}

/** When the run stopped, read as local time. NaN where the language is not English, or day and month could be swapped. */
export function stopInstant({ stopTime }: Listing): number {
  const isClear =
    stopTime !== null && /^\d{4}-|[a-z]{3}.* \d{4}\b/i.test(stopTime) && !stopTime.includes("/");
  return isClear ? Date.parse(stopTime.replace(TIME_ZONE, "")) : Number.NaN;
}
