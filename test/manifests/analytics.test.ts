import { beforeAll, expect, test } from "vitest";
import { cli, toolcast } from "../support/cli.js";
import { connect } from "../support/client.js";

let query;
beforeAll(async () => {
  const server = await connect([cli, "serve", "toolcast:analytics"]);
  query = (args) => server.call("analytics_query", args);
});

test("gives the US campaigns of the 30 days before the as-of time, marked as synthetic", async () => {
  const { structuredContent } = await query({ marketplace: "US", date_range: { preset: "30d" }, limit: 2 });
  expect(structuredContent).toEqual({
    warnings: [expect.stringContaining("synthetic"), "Only the first 2 of 3 rows are given."],
    data_as_of: "2026-10-01T00:00:00Z",
    mode: "synthetic_demo",
    is_live_amazon_data: false,
    currency: "USD",
    date_range: { start: "2026-09-01", end: "2026-09-30" },
    rows: [
      { campaign: "Demo Campaign A", spend: 120, attributed_sales: 410, acos: 0.293 },
      { campaign: "Demo Campaign B", spend: 75, attributed_sales: 0, acos: null },
    ],
  });
});

test("its days add up to its totals", async () => {
  const filter = {
    marketplace: "DE",
    metrics: ["spend"],
    date_range: { start: "2026-08-30", end: "2026-09-02" },
  };
  const days = (await query({ ...filter, group_by: ["date"] })).structuredContent;
  const [total] = (await query({ ...filter, group_by: [] })).structuredContent.rows;
  expect(days.currency).toBe("EUR");
  expect(days.rows).toHaveLength(4);
  expect(total).toEqual({
    spend: expect.closeTo(
      days.rows.reduce((sum, row) => sum + row.spend, 0),
      9,
    ),
  });
});

test("warns about days that the data lacks", async () => {
  expect((await query({ date_range: { start: "2026-09-30", end: "2026-10-05" } })).text).toContain(
    "days of the range are missing",
  );
});

test.each([
  { dataset: "../secret" },
  { metrics: ["clicks"] },
  { date_range: { start: "2026-09-02" } },
  { date_range: { start: "2026-09-02", end: "2026-09-01" } },
])("refuses %j", async (args) => expect((await query(args)).isError).toBe(true));

test("call shows a missing figure as N/A, with the warning and the as-of time", async () => {
  const { stdout } = await toolcast([
    "call",
    "toolcast:analytics",
    "analytics_query",
    "date_range.preset=30d",
  ]);
  expect(stdout).toMatch(/^Demo Campaign B +75 +0 +N\/A$/m);
  expect(stdout).toContain("is_live_amazon_data: false");
  expect(stdout).toContain("data_as_of: 2026-10-01T00:00:00Z\n\nwarning: This data is synthetic.");
});
