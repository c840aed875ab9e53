import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { ToolError } from "toolcast/runtime";
import type {
  AnalyticsQueryHandler,
  AnalyticsQueryHandlerInput as Query,
  AnalyticsQueryHandlerOutput as Result,
} from "../../generated/analytics/types.js";

interface About {
  as_of: string;
  first_date: string;
  currencies: Record<Query["marketplace"], string>;
}

type Day = Record<"date" | "marketplace" | "campaign" | "spend" | "attributed_sales", string>;

/** Money is summed in cents, where floating point loses nothing. */
interface Group {
  keys: Partial<Pick<Day, "campaign" | "date">>;
  spendCents: number;
  salesCents: number;
}

export const analyticsQuery: AnalyticsQueryHandler = async (query, { dir, warn, asOf }) => {
  const file = join(dir, "data", query.dataset);
  const about: About = JSON.parse(await readFile(`${file}.json`, "utf8"));
  const days: Day[] = parse(await readFile(`${file}.csv`), { columns: true, bom: true });
  asOf(about.as_of);
  warn("This data is synthetic. It describes no real account, so base no decision on it.");

  const { start, end } = resolveRange(query.date_range, about.as_of);
  const lastDate = daysBefore(about.as_of, 1);
  if (start < about.first_date || end > lastDate)
    warn(`The data covers ${about.first_date} to ${lastDate} only, so days of the range are missing.`);
  const chosen = days.filter(
    (day) => day.marketplace === query.marketplace && day.date >= start && day.date <= end,
  );
  const groups = sumBy(chosen, query.group_by).sort((a, b) => b.spendCents - a.spendCents);
  if (groups.length > query.limit) warn(`Only the first ${query.limit} of ${groups.length} rows are given.`);

  return {
    mode: "synthetic_demo",
    is_live_amazon_data: false,
    currency: about.currencies[query.marketplace],
    date_range: { start, end },
    rows: groups.slice(0, query.limit).map((group) => rowOf(group, query.metrics)),
  };
};

function resolveRange({ preset, start, end }: Query["date_range"], asOf: string): Result["date_range"] {
  if (preset && !start && !end)
    return { start: daysBefore(asOf, Number.parseInt(preset, 10)), end: daysBefore(asOf, 1) };
  if (preset || !start || !end)
    throw new ToolError("date_range needs either a preset, or both start and end.");
  if (start > end) throw new ToolError(`date_range starts on ${start}, after its end on ${end}.`);
  return { start, end };
}

function daysBefore(time: string, days: number): string {
  return new Date(Date.parse(time) - days * 86_400_000).toISOString().slice(0, 10);
}

function sumBy(days: Day[], columns: Query["group_by"]): Group[] {
  const groups = new Map<string, Group>();
  for (const day of days) {
    const keys = Object.fromEntries(columns.map((column) => [column, day[column]]));
    const id = JSON.stringify(keys);
    const group = groups.get(id) ?? { keys, spendCents: 0, salesCents: 0 };
    group.spendCents += Math.round(Number(day.spend) * 100);
    group.salesCents += Math.round(Number(day.attributed_sales) * 100);
    groups.set(id, group);
  }
  return [...groups.values()];
}

function rowOf({ keys, spendCents, salesCents }: Group, metrics: Query["metrics"]): Result["rows"][number] {
  const figures = {
    spend: spendCents / 100,
    attributed_sales: salesCents / 100,
    acos: salesCents === 0 ? null : Math.round((spendCents * 1000) / salesCents) / 1000,
  };
  return { ...keys, ...Object.fromEntries(metrics.map((metric) => [metric, figures[metric]])) };
}
