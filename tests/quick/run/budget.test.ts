import { describe, expect, it, vi } from "vitest";
import { loadConfig, plan, status } from "../../../shared/index.ts";
import { block, learnFromBlock, newPace, slotMs } from "../../../shared/models/pace.ts";
import { questions } from "../../helpers/project.ts";
import { letterFor, traceFor } from "../../helpers/scripted-model.ts";
import { setUp } from "../../helpers/setup.ts";

const lengthy = ({ id }) => ({ outputTokens: 300 + ((id * 37) % 400) });
const settings = { second_teachers: ["older"], every: { max_output_tokens: 1000 } };

describe("the budget", () => {
  it("is never exceeded, is nearly all usable, and goes on finishing what was started", async () => {
    const { server, project } = await setUp(
      questions(1500),
      { ...settings, budget_usd: 3 },
      { script: lengthy, latencyMs: 5 },
    );
    await expect(project.build()).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringContaining("raise budget_usd"),
    });
    expect(server.ledgerUsd).toBeLessThanOrEqual(3);
    expect(server.ledgerUsd).toBeGreaterThan(2.7);
    const { spend } = await status(await loadConfig(project.config));
    expect(spend).toMatchObject({ usd: expect.closeTo(server.ledgerUsd, 8), unconfirmedUsd: 0, reservedUsd: 0 });

    const started = server.answered("teacher").filter(({ model }) => model === "gpt-5.6-luna").length;
    const partial = await project.build({ partial: true });
    expect(partial.dropped.unfinished).toBe(1500 - started);

    project.configure({ budget_usd: 100 });
    const report = await project.build();
    expect(server.requests).toHaveLength(4500);
    expect(report.spend_usd).toBeCloseTo(server.ledgerUsd, 8);
    expect(report.spend.lines.map(({ role, calls }) => `${role} ${calls}`).sort()).toEqual([
      "auditor 1500",
      "second_teacher 1500",
      "teacher 1500",
    ]);
  });

  it("keeps nothing back for finished samples, when rows are added to them", async () => {
    const settings = { second_teachers: ["older"], every: { max_output_tokens: 1000 } };
    const { server, project } = await setUp(questions(195), settings);
    await project.build();
    project.setRows(questions(200));
    // Five samples at their worst take a third of this, and the follow-ups of 195 would take ten times as much.
    project.configure({ budget_usd: server.ledgerUsd + 0.5 });
    expect((await project.build()).kept).toBe(200);
  });

  it("holds across kill -9, with eight workers and replies that run to their limit", async () => {
    const models = { luna: { model: "gpt-5.4", concurrency: 1200 } };
    const config = { auditors: "none", models, every: { max_output_tokens: 100 }, budget_usd: 2 };
    const { server, project } = await setUp(questions(3000), config, {
      script: () => ({ outputTokens: 100 }),
      latencyMs: 30,
      keepBodies: false,
    });
    for (const killAt of [50, 200]) {
      const { child, ended } = project.start();
      await Promise.race([
        ended,
        vi.waitUntil(() => server.requests.length >= killAt, { timeout: 60_000, interval: 5 }),
      ]);
      child.kill("SIGKILL");
      await ended;
    }
    expect((await project.run()).code).toBe(3);
    const { spend } = await status(await loadConfig(project.config));
    expect(spend.unconfirmedUsd).toBeGreaterThan(0);
    expect(spend.usd + spend.unconfirmedUsd).toBeGreaterThanOrEqual(server.ledgerUsd);
    expect(spend.usd + spend.unconfirmedUsd).toBeLessThanOrEqual(2);
  });

  it("loses to kill -9 nothing for calls that were only waiting their turn", async () => {
    const { server, project } = await setUp(questions(100), {
      auditors: "none",
      teachers: ["terra"],
      every: { rpm: 60 },
    });
    const { child, ended } = project.start();
    await vi.waitUntil(() => server.requests.length >= 3, { timeout: 60_000 });
    child.kill("SIGKILL");
    await ended;
    expect((await status(await loadConfig(project.config))).spend.unconfirmedUsd).toBeLessThan(0.5);
  });

  it("counts hidden reasoning that a server reports only in its total", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 200, total_tokens: 1100 };
    const { project } = await setUp(questions(1), { auditors: "none" }, { script: () => ({ usage }) });
    expect((await project.build()).spend.lines[0].output_tokens).toBe(1000);
  });

  it("pauses when a deployment turns out to be a model of another price", async () => {
    const { project } = await setUp(
      questions(3),
      { auditors: "none" },
      { script: () => ({ model: "gpt-5.4-2026-03-05" }) },
    );
    await expect(project.build()).rejects.toThrow("answered as gpt-5.4-2026-03-05, which has another price");
  });

  it("holds against a server that reports no usage", async () => {
    const { server, project } = await setUp(
      questions(200),
      { ...settings, budget_usd: 0.5 },
      { script: () => ({ outputTokens: 1000, usage: undefined }) },
    );
    await expect(project.build()).rejects.toMatchObject({ exitCode: 3 });
    expect(server.ledgerUsd).toBeGreaterThan(0.3);
    expect(server.ledgerUsd).toBeLessThanOrEqual(0.5);
  });

  it.each([
    [{ budget_usd: undefined }, "budget_usd: missing"],
    [{ models: { terra: { model: "my-deployment" } } }, 'no price is known for "my-deployment"'],
  ])("must be keepable before the first call: %j", async (changes, message) => {
    const { server, project } = await setUp(questions(1), changes);
    await expect(project.build()).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
    expect(server.requests).toEqual([]);
  });
});

describe("plan", () => {
  it("makes no call, and after a preview is within 5% on input tokens and 15% on dollars", async () => {
    const script = (request) => ({
      ...lengthy(request),
      text:
        request.role === "teacher" && request.id % 5 < 2 ? traceFor(request, letterFor(request, "a book")) : undefined,
    });
    const { server, project } = await setUp(questions(800), settings, { script });
    const config = await loadConfig(project.config);
    const blind = await plan(config);
    expect(server.requests).toEqual([]);
    await project.build({ limit: 100 });
    const informed = await plan(config);
    await project.build();

    const taught = server.answered("teacher").filter(({ model }) => model === "gpt-5.6-luna");
    const tokens = taught.reduce((sum, { usage }) => sum + usage.prompt_tokens, 0);
    expect(blind.stages[0]).toMatchObject({ stage: "teacher", calls: 800 });
    expect(Math.abs(blind.stages[0].input_tokens / tokens - 1)).toBeLessThan(0.05);
    expect(informed).toMatchObject({ samples: 800, finished: 100 });
    expect(Math.abs((informed.spent_usd + informed.total.usd.configured) / server.ledgerUsd - 1)).toBeLessThan(0.15);
    expect(informed.total.usd.batch).toBeCloseTo(informed.total.usd.standard / 2);
    expect((await plan(config)).total.calls).toBe(0);
  });

  it("prints hours at the quota, and names a retired model", async () => {
    const { project } = await setUp(questions(120), { models: { luna: { model: "o4-mini", rpm: 1 } } });
    const { code, stdout } = await project.cli("plan");
    expect(code).toBe(0);
    expect(stdout).toMatch(/teacher +o4-mini +120 .* 2\.00\n/);
    expect(stdout).toContain("o4-mini was retired by OpenAI on 2026-10-23");
  });
});

describe("pacing", () => {
  it("says in the status that a server is making the run wait, for as long as it is", async () => {
    let told = false;
    const script = () => (told ? undefined : { status: 429, headers: { "retry-after-ms": "300" } });
    const { project } = await setUp(questions(4), {}, { script });
    await project.build({ onStatus: ({ throttled }) => (told ||= throttled) });
    expect((await project.cli("status")).stdout).not.toContain("wait");
    expect(told).toBe(true);
  });

  it.each([
    ["the config", { rpm: 3000 }, false],
    ["the headers", {}, true],
  ])("keeps two roles of one deployment within a quota known from %s", async (_, quota, headers) => {
    const rows = questions(80, { options: undefined, gold: "They both show an apple." });
    const quotas = { "gpt-5.6-luna": { rpm: 3000, headers, burstS: 1 } };
    const { server, project } = await setUp(
      rows,
      { judge: "luna", auditors: "none", models: { luna: quota } },
      { quotas },
    );
    expect((await project.build()).kept).toBe(80);
    expect(server.requests).toHaveLength(160);
  });

  it("learns a quota from 429s alone, and drops nothing", async () => {
    const quotas = { "gpt-5.6-luna": { rpm: 3000, headers: false } };
    const { server, project } = await setUp(
      questions(250),
      { auditors: "none", every: { concurrency: 16 } },
      { quotas },
    );
    expect((await project.build()).kept).toBe(250);
    expect(server.requests.length).toBeLessThan(300);
  });

  it("does not take one long block for the quota", () => {
    const pace = { ...newPace("run", 0), accepted: 5 };
    block(pace, 20_000, 100);
    learnFromBlock(pace, 20_100);
    const slots = Array.from({ length: 200 }, (_, accepted) => slotMs({ ...pace, accepted }, { rpm: 3000 }, 0));
    expect(slots.reduce((sum, slot) => sum + slot)).toBeLessThan(20_000);
  });

  it("lets one teacher finish while another answers nothing", async () => {
    const { promise: released, resolve: release } = Promise.withResolvers();
    const script = ({ model }) => (model === "gpt-5.4" ? released : undefined);
    const { server, project } = await setUp(
      questions(3000),
      { teachers: ["luna", "older"], balance: "none" },
      { script, keepBodies: false },
    );
    const building = project.build();
    await vi.waitUntil(() => server.answered("auditor").length > 1400, { timeout: 100_000 });
    expect(server.answered().some(({ model }) => model === "gpt-5.4")).toBe(false);
    release();
    expect((await building).kept).toBe(3000);
  });
});
