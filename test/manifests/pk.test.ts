import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { connect } from "../support/client.js";
import { checkout, folderWith } from "../support/folders.js";
import { describeWithR } from "../support/programs.js";

const theoph = readFileSync(join(checkout, "manifests/pk/data/theoph.csv"), "utf8");
const data = folderWith({ "theoph.csv": theoph });

let connecting;

/** The tool's result; for a job, the result once it has ended. */
async function call(tool, args) {
  connecting ??= connect([
    cli,
    "serve",
    "toolcast:pk",
    "--root",
    `data=${data}`,
    "--state-dir",
    folderWith(),
  ]);
  const server = await connecting;
  const reply = await server.call(tool, args);
  const { job_id } = reply.structuredContent ?? {};
  if (job_id === undefined) return reply;
  for (let { state } = reply.structuredContent; state === "pending" || state === "running"; )
    ({ state } = (await server.call("job_status", { job_id, wait: 20 })).structuredContent);
  return server.call("job_result", { job_id });
}

let files = 0;
function saved(content) {
  const name = `data-${++files}.csv`;
  writeFileSync(join(data, name), content);
  return name;
}

async function resultOf(tool, content, args = {}) {
  const result = await call(tool, { dataset: saved(content), ...args });
  expect(result.isError, result.text).toBeFalsy();
  return result.structuredContent;
}

async function errorOf(tool, content, args = {}) {
  const result = await call(tool, { dataset: saved(content), ...args });
  expect(result.isError, result.text).toBe(true);
  return result.text;
}

const csv = (...lines) => `${lines.flat().join("\n")}\n`;
const near = (value, digits = 9) => expect.closeTo(value, digits);
const having = (text) => expect.stringContaining(text);
const mapRows = (content, header, change) => {
  const [first, ...rows] = content.trim().split("\n");
  return csv(header ?? first, rows.flatMap(change));
};

/** Peaks at 8, then halves every 2 hours. AUClast is 4 + 6 + 12 + 6 + 3. */
const SAMPLES = [
  [0, 0],
  [2, 4],
  [3, 8],
  [5, 4],
  [7, 2],
  [9, 1],
];
const HEADER = "ID,TIME,AMT,DV";
const subject = (id, samples = SAMPLES, start = 0) => [
  `${id},${start},100,.`,
  ...samples.map(([time, dv]) => `${id},${start + time},.,${dv}`),
];

describeWithR()("the reader", () => {
  const clean = csv(theoph.split("\n").slice(0, 25));
  const german = clean.replaceAll(",", ";").replace(/(\d)\.(\d)/g, "$1,$2");

  test.each([
    ["a commented header", `#${clean}`],
    ["a CID header and a row commented with C", `C${clean}C2,30,.,99,0,0,70,4\n`],
    ["a C column", mapRows(clean, `C,${clean.split("\n")[0]}`, (row) => [`.,${row}`, `C,${row}`])],
    ["lower-case names, tabs and NA", clean.toLowerCase().replaceAll(",.,", ",NA,").replaceAll(",", "\t")],
    ["blanks between values", clean.replaceAll(",", "   ")],
    ["semicolons and decimal commas", german],
    ["a decimal comma in one column only", clean.replaceAll(",", ";").replace(/^(\d+;\d+)\./gm, "$1,")],
    ["a BOM, CRLF and empty rows", `\ufeff${clean.replaceAll("\n", "\r\n,,,,,,,\r\n\r\n")}`],
    ["Latin-1 and a title", Buffer.from(`Study 1: DV in µg/L by TIME\n\n${clean}`, "latin1")],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["quotes and a row of units", clean.replace("\n", "\n,h,mg,mg/L,,,kg,\n").replace(/[^,\n]+/g, '"$&"')],
  ])("takes %s", async (_, content) => {
    expect((await resultOf("nca", content)).subjects).toMatchObject([
      { id: "1", dose: 4.02, cmax: 10.5, auc_last: near(148.92305) },
      { id: "2", dose: 4.4, cmax: 8.33, auc_last: near(91.5268) },
    ]);
  });

  test("keeps IDs and F or T as text", async () => {
    const content = mapRows(csv(HEADER, subject("007")), `${HEADER},SEX`, (row) => `${row},F`);
    expect((await resultOf("nca", content, { where: { sex: "F" } })).subjects[0].id).toBe("007");
  });

  test("takes other column names from `columns`", async () => {
    const content = csv("Subj,Time,Amt,Conc", subject(1));
    expect(await errorOf("nca", content)).toContain("no column ID, DV");
    const { subjects } = await resultOf("nca", content, { columns: { ID: "Subj", DV: "Conc" } });
    expect(subjects[0].auc_last).toBe(31);
  });

  test("reads any spelling of a number", async () => {
    const spellings = [String, (x) => x.toExponential(), (x) => x.toExponential().replace("e", "D")];
    const number = fc.tuple(fc.double({ min: 1e-9, max: 1e9, noNaN: true }), fc.constantFrom(...spellings));
    const values = fc.sample(number, { seed: 1, numRuns: 100 });
    const rows = values.map(([value, spell], id) => `${id};1;${spell(value).replace(".", ",")}`);
    const { subjects } = await resultOf("nca", csv("ID;TIME;DV", rows));
    expect(subjects.map(({ cmax }, id) => cmax / values[id][0])).toEqual(values.map(() => near(1, 13)));
  });

  test.each([
    ["text for a number", csv(HEADER, "", "1,1,.,high"), 'DV on line 3 is "high"'],
    ["a clock time", csv(HEADER, "1,8:30,.,1"), 'TIME on line 2 is "8:30"'],
    ["a thousands comma", csv(HEADER, '1,0,"1,000",.'), 'AMT on line 2 is "1,000"'],
    ["a thousands point", csv("ID;TIME;AMT;DV", "1;0;1.000;.", "1;0,5;.;2"), 'AMT on line 2 is "1.000"'],
    ["a shifted row", csv(HEADER, subject(1), "1,10,5,.,"), "Line 9 has 5 values"],
    ["a short row", csv(HEADER, "1,1,2"), "Line 2 has 3 values"],
    ["an open quote", csv(HEADER, '1,1,.,"2'), "Line 2 has a quote"],
    ["two spellings of an ID", csv(HEADER, "7,1,.,2", "007,2,.,1"), "7, 007 (lines 2, 3)"],
    ["a repeated column", csv(`${HEADER},dv`, "1,1,.,2,3"), "DV twice"],
    ["no header", csv(subject(1)), "No header"],
    ["a workbook", Buffer.from([0x50, 0x4b, 3, 4, 0, 0]), "Save it as CSV"],
  ])("names %s", async (_, content, cause) => {
    expect(await errorOf("check_dataset", content)).toContain(cause);
  });
});

describeWithR()("check_dataset", () => {
  test("counts Theoph and finds nothing", async () => {
    expect(await resultOf("check_dataset", theoph)).toMatchObject({
      valid: true,
      subjects: 12,
      doses: 12,
      observations: 132,
      findings: [],
      warnings: [],
    });
  });

  test("gives the lines of each kind of problem, and the analyses refuse the errors", async () => {
    const content = csv(
      "ID,TIME,AMT,DV,EVID,MDV",
      ["1,0,100,.,1,0", "1,2,.,5,0,0", "1,1,.,6,0,0", "1,2,.,4,0,0", "1,3,.,.,0,0", "1,4,50,3,0,0"],
      ["2,0,.,.,1,1", "2,.,.,1,0,0", "2,9,.,1,0,0", "2,0,100,.,4,1", "2,9,.,1,0,0", "1,9,.,BLQ,0,0"],
    );
    const { valid, findings, warnings } = await resultOf("check_dataset", content);
    expect(valid).toBe(false);
    expect(Object.fromEntries(findings.map(({ kind, lines }) => [kind, lines]))).toEqual({
      event_with_mdv_0: [2],
      decreasing_time: [4],
      duplicate_time: [5],
      missing_dv: [6],
      amount_without_dose: [7],
      dose_without_amount: [8],
      missing_time: [9],
      scattered_id: [13],
      blq: [13],
    });
    expect(warnings).toHaveLength(findings.length);
    expect(await errorOf("nca", content)).toContain("TIME is missing: line 9");
  });
});

describeWithR()("plot_profiles", () => {
  test("warns about what a log axis drops", async () => {
    expect(await resultOf("plot_profiles", theoph)).toMatchObject({ points: 132, dropped: 0, warnings: [] });
    expect(await resultOf("plot_profiles", theoph, { scale: "log" })).toMatchObject({
      points: 123,
      dropped: 9,
      warnings: [having("drops observations of 0 or less: 9")],
    });
  });

  test("groups by a column that only the dose records fill", async () => {
    const { groups } = await resultOf("plot_profiles", theoph, { group_by: "amt" });
    expect(groups).toContainEqual({ group: "4.4", subjects: 2, points: 22 });
    expect(await errorOf("plot_profiles", theoph, { group_by: "SEX" })).toContain("no column SEX");
  });
});

describeWithR()("nca", () => {
  const analysed = async (content, args) => (await resultOf("nca", content, args)).subjects;

  test("matches the reference values for Theoph", async () => {
    const { subjects, warnings, rules } = await resultOf("nca", theoph);
    for (const [id, cmax, tmax, auc] of [
      [1, 10.5, 1.12, 148.92305],
      [2, 8.33, 1.92, 91.5268],
      [5, 11.4, 1, 121.2944],
      [7, 7.09, 3.48, 90.7534],
      [10, 10.21, 3.55, 138.3681],
      [12, 9.75, 3.52, 119.9775],
    ]) {
      expect(subjects[id - 1]).toMatchObject({ id: `${id}`, cmax, tmax, auc_last: near(auc) });
    }
    expect(warnings).toContainEqual(having("ID 1: AUCinf is unreliable"));
    expect(rules.auc).toContain("Linear trapezoids");
  });

  test("counts time from the dose, whatever the order, and leaves out earlier samples", async () => {
    const rows = [subject(1), subject(2, [[-1, 50], ...SAMPLES], 48), subject(3, SAMPLES.slice(1)).reverse()];
    const aucInf = 31 + 2 / Math.LN2;
    const expected = { tmax: 3, auc_last: 31, half_life: near(2), auc_inf: near(aucInf) };
    expect(await analysed(csv(HEADER, ...rows))).toMatchObject([
      { ...expected, clearance: near(100 / aucInf), lambda_z_points: 3, note: null },
      { ...expected, note: having("before the dose") },
      expected,
    ]);
  });

  test("takes logarithmic trapezoids on the way down", async () => {
    const [row] = await analysed(csv(HEADER, subject(1)), { auc_method: "linear_up_log_down" });
    expect(row.auc_last).toEqual(near(10 + 14 / Math.LN2));
  });

  test("counts leading BLQ samples as 0 and leaves out later ones", async () => {
    const samples = [[1, "BLQ"], ...SAMPLES.slice(1), [6, "<0.5"], [12, "bql"]];
    expect(await analysed(csv(HEADER, subject(1, samples)))).toMatchObject([{ auc_last: 29, tlast: 9 }]);
    const flagged = csv("ID,TIME,DV,BLQ", "1,1,0.5,1", "1,2,4,0", "1,3,0.5,1");
    expect(await analysed(flagged)).toMatchObject([{ auc_last: 2, tlast: 2, clearance: null }]);
  });

  test("gives no half-life from too few or rising points", async () => {
    const rising = [...SAMPLES.slice(0, 3), [4, 1], [5, 2], [6, 3]];
    expect(await analysed(csv(HEADER, subject(1, SAMPLES.slice(0, 5)), subject(2, rising)))).toMatchObject([
      { auc_last: 28, half_life: null, auc_inf: null, note: having("fewer than 3 points") },
      { cmax: 8, half_life: null, auc_inf: null, note: having("do not fall") },
    ]);
  });

  test("gives null and a warning for what is no single-dose profile", async () => {
    const cases = [
      ["several doses", "0,100,.,1,0,0", "4,100,.,1,0,0"],
      ["ADDL", "0,100,.,1,3,0"],
      ["SS", "0,100,.,1,0,1"],
      ["reset", "0,100,.,1,0,0", "1,.,.,3,0,0"],
      ["two samples", "0,100,.,1,0,0", "2,.,5,0,0,0"],
      ["negative", "0,100,.,1,0,0", "1,.,-99,0,0,0"],
      ["no dose record"],
    ];
    const samples = SAMPLES.map(([time, dv]) => `${time},.,${dv},0,0,0`);
    const rows = [...cases, ["", "0,100,.,4,0,0"]].flatMap(([, ...events], id) =>
      [...events, ...samples].map((row) => `${id},${row}`),
    );
    const { subjects, warnings } = await resultOf("nca", csv(`${HEADER},EVID,ADDL,SS`, rows));
    expect(subjects).toMatchObject([
      ...cases.map(([cause]) => ({ cmax: null, auc_last: null, note: having(cause) })),
      { auc_last: 31 },
    ]);
    expect(warnings.filter((warning) => warning.includes("not analysed"))).toHaveLength(cases.length);
  });

  test("extrapolates an IV bolus back to the dose, and keeps an infusion out of the terminal phase", async () => {
    const samples = (id) => [1, 2, 3, 4].map((time) => `${id},${time},.,${16 / 2 ** time},1,.`);
    const content = csv(`${HEADER},CMT,RATE`, "1,0,100,.,1,.", samples(1), "2,0,100,.,1,40", samples(2));
    expect(await analysed(content, { auc_method: "linear_up_log_down" })).toMatchObject([
      { route: "iv_bolus", auc_inf: near(16 / Math.LN2), volume: near(100 / 16), note: null },
      { route: "infusion", auc_last: near(4 + 7 / Math.LN2), half_life: null },
    ]);
  });

  test("says where the end of an infusion is unknown", async () => {
    expect(await analysed(csv(HEADER, subject(1)), { route: "infusion" })).toMatchObject([
      { half_life: near(2), note: having("taken to end by Tmax") },
    ]);
  });

  test("names the cause where a dose on every row leaves no observation", async () => {
    expect(await errorOf("nca", csv(HEADER, "1,1,100,4", "1,2,100,2"))).toContain("the record is a dose");
  });

  test.each([
    ["TIME is 0800", csv(HEADER, "1,0800,100,.", "1,0830,.,4", "1,1000,.,2")],
    ["TIME is 800", csv(`${HEADER},DATE`, "1,800,100,.,1/1/24", "1,830,.,4,1/1/24")],
    ["DATE=DROP changes", csv(`${HEADER},DATE=DROP`, "1,8,100,.,1/1/24", "1,20,.,4,1/2/24")],
    ["decimals or thousands", csv("ID;TIME;AMT;DV", "1;0;1.000;.", "1;1;0;800")],
    ["decimals or thousands", csv("ID;TIME;AMT;DV", "1;0;10;.", "1;1;0;800", "1;2;0;1,250")],
  ])("refuses numbers that may mean something else: %s", async (cause, content) => {
    expect(await errorOf("nca", content)).toContain(cause);
  });

  test.each([
    csv("ID;TIME;AMT;DV", "1;0;10;.", "1;1;0;2.125", "1;2;0;1.375"),
    csv(`${HEADER},DATE`, "1,0,10,.,1/1/24", "1,24,.,4,1/2/24", "2,120,10,.,1/6/24", "2,124,.,4,1/6/24"),
  ])("takes numbers that can mean only one thing: %j", async (content) => {
    expect(await resultOf("check_dataset", content)).toMatchObject({ valid: true });
  });

  test("tells ids apart that differ only in their 17th digit", async () => {
    const ids = ["20240101000000001", "20240101000000002"];
    const content = csv(
      HEADER,
      ids.flatMap((id) => subject(id)),
    );
    expect(await analysed(content, { where: { ID: ids[0] } })).toMatchObject([{ id: ids[0] }]);
  });

  test("asks which analyte is meant", async () => {
    const samples = SAMPLES.flatMap(([time, dv]) => [`1,${time},.,${dv},1`, `1,${time},.,${dv * 10},2`]);
    const content = csv(`${HEADER},DVID`, "1,0,100,.,0", samples);
    expect(await errorOf("nca", content)).toContain("DVID is 1, 2");
    expect(await analysed(content, { analyte: { DVID: 2 } })).toMatchObject([{ dose: 100, auc_last: 310 }]);
  });
});

describeWithR("nlme")("fit_one_compartment", () => {
  const close = (value) => near(value, 3);
  const column = (name, value) =>
    mapRows(theoph, `${theoph.split("\n")[0]},${name}`, (row) => `${row},${value}`);

  test("matches the reference values for Theoph", async () => {
    expect(await resultOf("fit_one_compartment", theoph)).toMatchObject({
      warnings: [],
      observations: 132,
      parameters: [
        { name: "lKe", estimate: close(-2.454704), se: close(0.05249), random_effect_sd: null },
        { name: "lKa", estimate: close(0.465736), se: close(0.198563), random_effect_sd: close(0.643575) },
        { name: "lCl", estimate: close(-3.227223), se: close(0.06001), random_effect_sd: close(0.166928) },
      ],
      residual_sd: close(0.709254),
      log_likelihood: close(-177.02142),
      aic: close(366.04283),
    });
  });

  test("finds the same model in minutes and ng/mL, with the dose at a later time", async () => {
    const rescaled = mapRows(theoph, HEADER, (row) => {
      const [id, time, amt, dv] = row.split(",");
      return [id, 480 + time * 60, amt, dv === "." ? dv : dv * 1000].join();
    });
    const { parameters } = await resultOf("fit_one_compartment", rescaled);
    expect(parameters.map(({ estimate }) => estimate + Math.log(60))).toEqual(
      [-2.454704, 0.465736, -3.227223 - Math.log(1000)].map(close),
    );
  });

  test("varies only the chosen parameters", async () => {
    const { parameters } = await resultOf("fit_one_compartment", theoph, { random_effects: ["lCl"] });
    expect(parameters.map((row) => row.random_effect_sd)).toEqual([null, null, expect.any(Number)]);
  });

  test("passes on doubts about an overfitted model", async () => {
    const args = { random_effects: ["lKe", "lKa", "lCl"] };
    const { warnings } = await resultOf("fit_one_compartment", theoph, args);
    expect(warnings).toContainEqual(having("near 0 for lKe"));
  });

  /** Subjects of different sizes, with a fixed scatter of up to 10% about `curve`. */
  const cohort = (ids, times, curve) =>
    ids.flatMap((id) =>
      subject(
        id,
        times.map((time, at) => [
          time,
          curve(time) * (1 + (id % 5) / 5) * (1 + Math.sin(id * 7 + at * 2) / 10),
        ]),
      ),
    );
  const [SIX, TIMES] = [
    [1, 2, 3, 4, 5, 6],
    [0.25, 0.5, 1, 2, 4, 8, 12, 24],
  ];
  const iv = (time) => 2 * Math.exp(-time / 10);
  const oral = (time) => iv(time) - 2 * Math.exp(-time);
  const lowAtFirst = (time) => iv(time) * (time < 0.5 ? 0.8 : 1);
  test.each([
    ["little or no absorption phase", cohort(SIX, TIMES, lowAtFirst)],
    [
      "little or no absorption phase",
      [...cohort(SIX, TIMES.slice(4), oral), ...cohort([7], TIMES.slice(2), oral)],
    ],
    ["ID 12: the first sample is the highest", [...cohort(SIX, TIMES, oral), ...cohort([12], [0, 2, 8], iv)]],
    ["beyond one half-life", cohort(SIX, [0.25, 0.5, 1, 2, 3, 4, 5], oral)],
  ])("warns where the samples do not show the model's shape: %s", async (doubt, rows) => {
    const { warnings } = await resultOf("fit_one_compartment", csv(HEADER, rows), {
      random_effects: ["lCl"],
    });
    expect(warnings).toContainEqual(having(doubt));
  });

  const bolus = [1, 2, 4, 8].map((time) => [time, 16 / 2 ** time]);
  test.each([
    ["several doses", `${theoph}12,30,5,.,1,1,60,5\n`],
    ["ADDL", column("ADDL", 2)],
    ["infusion", column("RATE", 2)],
    ["IV bolus", column("CMT", 1)],
    ["no absorption phase", csv(HEADER, ...[1, 2, 3].map((id) => subject(id, bolus)))],
    ["at least 3 subjects", csv(HEADER, subject(1))],
  ])("refuses with the cause: %s", async (cause, content) => {
    expect(await errorOf("fit_one_compartment", content)).toContain(cause);
  });
});

describeWithR("nlme")("bootstrap_fit", () => {
  test("is repeatable by its seed, and its intervals hold the estimates", async () => {
    const run = (seed) => resultOf("bootstrap_fit", theoph, { replicates: 12, seed });
    const { parameters, warnings } = await run(1);
    expect((await run(1)).parameters).toEqual(parameters);
    expect((await run(2)).parameters).not.toEqual(parameters);
    for (const { lower, estimate, upper } of parameters.slice(0, 3)) {
      expect(lower).toBeLessThan(estimate);
      expect(upper).toBeGreaterThan(estimate);
    }
    expect(warnings).toContainEqual(having("too few"));
  });

  test("reports the replicates that fail", async () => {
    // A sample without subject 1 has only troughs, from which no model can be estimated.
    const rows = theoph.split("\n").filter((row) => /^(ID|1),|^[23],(0,\d|24)/.test(row));
    const content = csv(rows).replace(/^([23]),24\.\d+/gm, "$1,24");
    const { failed, succeeded, failures, warnings } = await resultOf("bootstrap_fit", content, {
      replicates: 12,
      random_effects: ["lCl"],
    });
    expect(failed).toBeGreaterThan(0);
    expect(failures).toHaveLength(12 - succeeded);
    expect(warnings).toContainEqual(having(`${failed} of 12 replicates failed`));
  });
});

describeWithR()("which records count", () => {
  test("a filter that drops the doses does not move the start of the curve", async () => {
    const content = csv("ID,TIME,AMT,DV,CMT", "1,168,100,.,1", "1,169,.,4,2", "1,170,.,2,2");
    expect(await errorOf("nca", content, { where: { CMT: 2 } })).toContain("use `analyte`");
    expect((await resultOf("nca", content, { analyte: { CMT: 2 } })).subjects).toMatchObject([
      { auc_last: 5 },
    ]);
    expect(await resultOf("plot_profiles", content, { where: { CMT: 2 } })).toMatchObject({ points: 2 });
  });

  test("the time of day beside a date is not taken for elapsed time", async () => {
    const dated = (start) => csv("ID,DATE,TIME,AMT,DV", `1,1,${start},100,.`, "1,1,9,.,4", "1,2,11,.,2");
    expect(await errorOf("nca", dated(8))).toContain("DATE changes on line 4");
    expect((await resultOf("nca", dated(8), { columns: { TIME: "TIME" } })).subjects).toMatchObject([
      { auc_last: 8 },
    ]);
    expect((await resultOf("nca", dated(0))).subjects).toMatchObject([{ auc_last: 24 }]);
  });

  test("a column C comments rows out wherever it stands", async () => {
    const content = csv("ID,TIME,DV,C", "1,1,4,.", "1,2,80,C", "1,3,2,.");
    const { subjects, warnings } = await resultOf("nca", content);
    expect(subjects).toMatchObject([{ cmax: 4, auc_last: 8 }]);
    expect(warnings).toContainEqual(having("left out: 1"));
  });

  test("columns that differ only in case are told apart", async () => {
    const content = csv("ID,TIME,DV,FLAG,flag", "1,1,4,0,kept", "1,2,9,10,outlier", "1,3,2,0,kept");
    for (const where of [{ FLAG: 0 }, { flag: "kept" }])
      expect((await resultOf("nca", content, { where })).subjects).toMatchObject([{ cmax: 4, auc_last: 8 }]);
    expect(await errorOf("nca", content, { where: { Flag: 0 } })).toContain("twice");
  });
});

describeWithR()("through a client", () => {
  test("the plot is an image, as of the data file's time", async () => {
    const { content, structuredContent } = await call("plot_profiles", { dataset: "theoph.csv" });
    expect(content.map((block) => block.mimeType ?? block.type)).toEqual(["text", "image/png"]);
    expect(structuredContent.as_of).toBe(statSync(join(data, "theoph.csv")).mtime.toISOString());
  });
});
