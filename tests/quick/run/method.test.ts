import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { question, questions } from "../../helpers/project.ts";
import { auditFor, letterFor, traceFor } from "../../helpers/scripted-model.ts";
import { setUp } from "../../helpers/setup.ts";

const openEnded = (id) => question(id, { options: undefined, gold: "They both show an apple on a table." });
const reasons = (project) => Object.fromEntries(project.dropped().map(({ uid, reason }) => [uid, reason]));

describe("the teacher", () => {
  it("is asked each question once, and a wrong answer is never asked again of any model", async () => {
    const script = (request) => (request.id % 3 === 0 ? traceFor(request, letterFor(request, "a book")) : undefined);
    const { server, project } = await setUp(questions(30), { auditors: "none" }, { script });
    expect(await project.build()).toMatchObject({ ingested: 30, kept: 20, dropped: { wrong_answer: 10 } });
    expect(server.requests.map(({ id }) => id).sort((a, b) => a - b)).toEqual([...Array(30).keys()]);

    server.script = undefined;
    project.configure({ teachers: ["older"] });
    expect(await project.build()).toMatchObject({ kept: 20, dropped: { wrong_answer: 10 } });
    expect(server.requests).toHaveLength(30);
    expect(new Set(project.rows().map((row) => row.teacher_model))).toEqual(new Set(["gpt-5.6-luna"]));
  });

  it("gets the same request whichever option is gold, with no id or file name in it", async () => {
    const bodies = [];
    for (const gold of ["A", "B", "C", "D"]) {
      const row = question(1, { id: `secret-${gold}`, gold, images: [`gold-${gold}.jpg`, "pictures/2.jpg"] });
      const { server, project } = await setUp([row], { teachers: ["luna", "older"], auditors: "none" });
      copyFileSync(join(project.folder, "pictures/1.jpg"), join(project.folder, `gold-${gold}.jpg`));
      await project.build();
      bodies.push(JSON.stringify(server.requests[0].body));
    }
    expect(new Set(bodies).size).toBe(1);
    expect(bodies[0]).not.toMatch(/secret|gold-|\.jpg/);
    const parts = JSON.parse(bodies[0]).messages[0].content;
    expect(parts.slice(0, 4).map((part) => part.text ?? part.image_url.detail)).toEqual([
      "Image 1:",
      "high",
      "Image 2:",
      "high",
    ]);
  });

  it("is chosen by seed and weight", async () => {
    const teachersWith = async (seed) => {
      const { project } = await setUp(questions(400), {
        seed,
        teachers: { luna: 3, older: 1 },
        auditors: "none",
        balance: "none",
      });
      await project.build();
      expect(project.rows().map((row) => row.uid)).toEqual(questions(400).map((row) => row.id));
      return project.rows().map((row) => row.teacher_model);
    };
    const first = await teachersWith(1);
    expect(first.filter((model) => model === "gpt-5.4").length / 400).toBeCloseTo(0.25, 1);
    expect(await teachersWith(1)).toEqual(first);
    expect(await teachersWith(2)).not.toEqual(first);
  });

  it("leaves rows whose answer is the gold, under letters that are even", async () => {
    const script = (request) => (request.role === "teacher" ? traceFor(request, "An apple") : undefined);
    const { project } = await setUp(questions(80), {}, { script });
    await project.build();
    const letters = { A: 0, B: 0, C: 0, D: 0 };
    for (const row of project.rows()) {
      expect(row.question).toContain(`(${row.gold}) an apple`);
      expect(row.answer.endsWith(`<answer>${row.gold}</answer>`)).toBe(true);
      expect(row).toMatchObject({
        teacher_answer: "An apple",
        teacher_attempts: 1,
        visual_audit: "pass",
        auditor_model: "gpt-5.6-terra",
      });
      letters[row.gold]++;
    }
    expect(project.rows()).toHaveLength(80);
    expect(Math.max(...Object.values(letters)) - Math.min(...Object.values(letters))).toBeLessThanOrEqual(2);
  });

  it("has refusals, filters, leaks and bad form taken as final replies", async () => {
    const right = (request) => traceFor(request, letterFor(request, "an apple"));
    const replies = [
      () => ({ text: "", refusal: "I cannot help with that." }),
      () => ({ text: "", finish: "content_filter" }),
      () => ({ status: 400, error: { code: "content_filter", innererror: { code: "ResponsibleAIPolicyViolation" } } }),
      () => ({ status: 400, error: { code: "invalid_image" } }),
      (request) => right(request).replace("settles it", "matches the standard answer"),
      (request) => right(request).replace(/Image 2: .*\n/, ""),
      (request) => right(request).replace("settles it", "is the correct answer"),
    ];
    const { server, project } = await setUp(
      questions(7),
      { auditors: "none" },
      { script: (request) => replies[request.id](request) },
    );
    await project.build();
    await project.build();
    expect(reasons(project)).toEqual({
      q0: "refused",
      q1: "refused",
      q2: "refused",
      q3: "refused",
      q4: "leak_phrase",
      q5: "format",
    });
    expect(server.requests).toHaveLength(7);
  });

  it("is asked again about a reply that was cut off only once max_output_tokens is raised", async () => {
    const script = ({ id, body }) =>
      id === 0 && body.max_completion_tokens < 10_000 ? { text: "", finish: "length" } : undefined;
    const { server, project } = await setUp(questions(3), { auditors: "none" }, { script });
    await project.build();
    await project.build();
    expect(reasons(project)).toEqual({ q0: "cut_off" });
    expect(server.requests).toHaveLength(3);

    project.configure({ models: { luna: { max_output_tokens: 16_000 } } });
    expect((await project.build()).kept).toBe(3);
    expect(server.requests).toHaveLength(4);
    expect(project.rows()[0].teacher_attempts).toBe(2);
  });

  it("pauses the run when its early replies are mostly unusable", async () => {
    const { server, project } = await setUp(
      questions(500),
      { every: { concurrency: 8 } },
      { script: () => "It is B." },
    );
    await expect(project.build()).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(/only 0 of 2\d replies.*usable/),
    });
    expect(server.requests.length).toBeLessThan(30);
  });
});

describe("the judge", () => {
  it("must be there before anything is paid for", async () => {
    const { server, project } = await setUp([...questions(300), openEnded(300)]);
    await expect(project.build()).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(/questions.jsonl:301 .*no judge/),
    });
    expect(server.requests).toEqual([]);
  });

  it("sees the gold but no picture, and judges a corrected gold afresh", async () => {
    const verdicts = [undefined, '{"supported": false, "reason": "It says otherwise."}', "Hard to say."];
    const script = ({ role, id }) => (role === "judge" ? verdicts[id] : undefined);
    const { server, project } = await setUp(
      [0, 1, 2].map(openEnded),
      { judge: "luna", second_teachers: ["older"] },
      { script },
    );
    await project.build();
    expect(reasons(project)).toEqual({ q1: "unsupported", q2: "judge_unreadable" });
    expect(project.rows()).toMatchObject([
      { uid: "q0", teacher_answer: "They share an apple.", second_teacher_agrees: null },
    ]);
    expect(
      server.answered("judge").every(({ urls, text }) => urls.length === 0 && text.includes("They both show")),
    ).toBe(true);
    expect(server.answered("teacher").some(({ text }) => text.includes("They both show"))).toBe(false);
    expect(server.answered("auditor").map(({ id }) => id)).toEqual([0]);

    const before = server.requests.length;
    project.setRows([{ ...openEnded(0), gold: "A red apple is in both." }, openEnded(1), openEnded(2)]);
    await project.build();
    expect(server.requests.slice(before).map(({ role }) => role)).toEqual(["judge"]);
  });
});

describe("the auditor and the second teacher", () => {
  it("label rows, blind, and no second teacher follows a failed audit", async () => {
    const script = (request) => {
      if (request.role === "auditor") return [undefined, auditFor(request, 2), "Looks fine to me."][request.id];
      return request.model === "gpt-5.4" && request.id === 3
        ? traceFor(request, letterFor(request, "a drum"))
        : undefined;
    };
    const { server, project } = await setUp(questions(4), { second_teachers: ["older"] }, { script });
    await project.build();
    expect(project.rows().map((row) => [row.visual_audit, row.second_teacher_agrees])).toEqual([
      ["pass", true],
      ["fail", null],
      [null, true],
      ["pass", false],
    ]);
    for (const { text, urls } of server.answered("auditor")) {
      expect(urls).toHaveLength(2);
      expect(text).toContain("Image 2: View 2 of scene");
      expect(text).not.toMatch(/What is on the table|apple|luna|<answer>|settles it/);
    }
    const asked = (model) => server.answered("teacher").filter((request) => request.model === model);
    expect(
      asked("gpt-5.4")
        .map(({ id }) => id)
        .sort(),
    ).toEqual([0, 2, 3]);
    for (const second of asked("gpt-5.4")) expect(asked("gpt-5.6-luna").map(({ text }) => text)).toContain(second.text);
  });

  it("are never the model that wrote the trace, under whatever alias", async () => {
    const settings = { models: { twin: { model: "gpt-5.6-luna-2026-07-09" } }, teachers: ["luna", "terra"] };
    const { project } = await setUp(questions(40), {
      ...settings,
      auditors: ["twin", "terra"],
      second_teachers: ["twin", "terra"],
    });
    await project.build();
    for (const row of project.rows()) {
      const other = row.teacher_model === "gpt-5.6-luna" ? "gpt-5.6-terra" : "gpt-5.6-luna-2026-07-09";
      expect(row).toMatchObject({ auditor_model: other, second_teacher_model: other });
    }
    expect(project.rows()).toHaveLength(40);
  });

  it("keep the labels that were paid for when the roles are swapped", async () => {
    const { server, project } = await setUp(questions(3), { second_teachers: ["terra"] });
    await project.build();
    const rows = project.rows();
    project.configure({ teachers: ["terra"], auditors: ["luna"], second_teachers: ["luna"] });
    await project.build();
    expect([project.rows(), server.requests.length]).toEqual([rows, 9]);
  });

  it("pause the run when two deployments turn out to be one model", async () => {
    const price = { input: 1, output: 1 };
    const settings = {
      models: { east: { model: "east", price }, west: { model: "west", price } },
      teachers: ["east"],
      auditors: ["west"],
    };
    const script = ({ model }) => (model === "gpt-5.6-terra" ? undefined : { model: "gpt-4.1-2025-04-14" });
    const { project } = await setUp(questions(3), settings, { script });
    await expect(project.build()).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringContaining("may not check itself"),
    });

    project.configure({ auditors: ["terra"] });
    await project.build();
    expect(project.rows()[0]).toMatchObject({ teacher_model: "gpt-4.1-2025-04-14", auditor_model: "gpt-5.6-terra" });
  });

  it("are measured by planted lines, which reach neither the rows nor their labels", async () => {
    const foreignImage = ({ text }, own) =>
      [...text.matchAll(/Image (\d): View \d of scene (\d+)/g)].find((line) => line[2] !== own);
    const script = (request) => {
      if (request.role !== "auditor") return undefined;
      // The first audit of a sample is the real one, and its pictures tell which sample a later one is about.
      const own = server.answered("auditor").find(({ urls }) => urls.join() === request.urls.join())?.id ?? request.id;
      return auditFor(request, own % 2 === 0 ? Number(foreignImage(request, String(own))?.[1]) : 0);
    };
    const { server, project } = await setUp(questions(6), { planted_audits: 1 }, { script });
    const report = await project.build();
    expect(report.auditors).toMatchObject([{ pass: 6, fail: 0, recall: { planted: 6, caught: 3 } }]);
    for (const row of project.rows())
      expect(row.answer.match(/scene \d+/g)).toEqual(Array(2).fill(`scene ${row.uid.slice(1)}`));
    await project.build();
    expect(server.answered("auditor")).toHaveLength(12);
  });
});
