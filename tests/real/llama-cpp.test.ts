import { join } from "node:path";
import sharp from "sharp";
import { expect, it } from "vitest";
import { freePort } from "../helpers/free-port.ts";
import { TEXT_MODEL, VISION_MODEL } from "./install.ts";
import { localProject, localSettings, rows } from "./local-project.ts";
import { startLlama } from "./servers.ts";

// Models this small cannot follow a format, so the server's grammar holds them to one and they fill in the words.
const WORDS = 'words ::= (" " [a-z]{1,10}){4,6} "."';
const TRACE = String.raw`root ::= "Understand:" words "\nPerceive:\nImage 1:" words "\nImage 2:" words "\nConnect: Image 1 and Image 2" words "\nConclude:" words "\n<answer>" [a-z]{3,10} "</answer>"`;
const JUDGEMENT = String.raw`root ::= "{\"supported\": true, \"reason\": \"" words "\"}"`;
const AUDIT = String.raw`root ::= "{\"images\": [{\"image\": 1" entry ", {\"image\": 2" entry "]}"
entry ::= ", \"verdict\": \"" ("ok" | "false") "\", \"reason\": \"" words "\"}"`;
const heldTo = (grammar) => ["--grammar", `${grammar}\n${WORDS}`];
const OPEN_ENDED = { question: "What colour is the first picture?", options: undefined, gold: "green" };

const calls = (project) => project.report().spend.lines.reduce((sum, line) => sum + line.calls, 0);
const reasons = (project) => project.dropped().map(({ reason }) => reason);

it("teaches, judges and audits, counts the servers' tokens, and reruns with every server stopped", async () => {
  const teacher = await startLlama(VISION_MODEL, heldTo(TRACE));
  const judge = await startLlama(TEXT_MODEL, heldTo(JUDGEMENT));
  const auditor = await startLlama(VISION_MODEL, [...heldTo(AUDIT), "--alias", "other"]);
  const models = {
    judge: { model: TEXT_MODEL, base_url: judge.url },
    other: { model: "other", base_url: auditor.url },
  };
  const settings = { models, judge: "judge", auditors: ["other"] };
  const project = localProject(teacher.url, rows(1, OPEN_ENDED), { model: VISION_MODEL }, settings);

  expect(await project.run()).toMatchObject({ code: 0 });
  const kept = project.rows();
  expect(kept).toMatchObject([{ teacher_model: VISION_MODEL, auditor_model: "other", teacher_attempts: 1 }]);
  expect(kept[0].visual_audit).toMatch(/^(pass|fail)$/);
  const { lines } = project.report().spend;
  for (const [role, server] of Object.entries({ teacher, judge, auditor })) {
    expect(lines.find((line) => line.role === role)).toMatchObject({
      calls: 1,
      input_tokens: await server.metric("prompt_tokens_total"),
      output_tokens: await server.metric("tokens_predicted_total"),
    });
    await server.stop();
  }

  expect(await project.run()).toMatchObject({ code: 0 });
  expect(project.rows()).toEqual(kept);
});

it("pauses when the auditor is the teacher under another name", async () => {
  const server = await startLlama(VISION_MODEL, heldTo(TRACE));
  const judge = await startLlama(TEXT_MODEL, heldTo(JUDGEMENT));
  const models = { judge: { model: TEXT_MODEL, base_url: judge.url }, other: { model: "other" } };
  const project = localProject(server.url, rows(1, OPEN_ENDED), {}, { models, judge: "judge", auditors: ["other"] });
  const stderr = expect.stringMatching(/models\.other: the server answered as SmolVLM.*may not check itself/);
  expect(await project.run()).toMatchObject({ code: 3, stderr });
});

it("drops a row whose judge gives no verdict", async () => {
  const teacher = await startLlama(VISION_MODEL, heldTo(TRACE));
  const judge = await startLlama(TEXT_MODEL, heldTo("root ::= words"));
  const models = { judge: { model: TEXT_MODEL, base_url: judge.url } };
  const project = localProject(teacher.url, rows(1, OPEN_ENDED), {}, { models, judge: "judge" });
  await project.run();
  expect(reasons(project)).toEqual(["judge_unreadable"]);
});

it("pauses on cut-off replies, and asks again only when they are given more room", async () => {
  const server = await startLlama(VISION_MODEL, heldTo(TRACE));
  const project = localProject(server.url, rows(21), { max_output_tokens: 2 });
  const stderr = expect.stringMatching(/only 0 of 20 replies.*Raise max_output_tokens/);
  expect(await project.run()).toMatchObject({ code: 3, stderr });

  project.setRows(rows(1));
  await project.run();
  expect(reasons(project)).toEqual(["cut_off"]);
  expect(await server.metric("tokens_predicted_total")).toBe(20 * 2);

  project.configure(localSettings({ max_output_tokens: 200 }));
  await project.run();
  expect(reasons(project)).not.toContain("cut_off");
});

it("drops a prompt past the context, and asks again once the server has more", async () => {
  const small = await startLlama(VISION_MODEL, ["--ctx-size", 256]);
  const project = localProject(small.url, rows(1), { max_output_tokens: 2 });
  await project.run();
  expect(project.dropped()).toMatchObject([{ detail: expect.stringContaining("exceeds the available context size") }]);

  await small.stop();
  await startLlama(VISION_MODEL, [], small.port);
  await project.run();
  expect(calls(project)).toBe(1);
});

it("gets WebP pictures to a server that cannot read WebP", async () => {
  const server = await startLlama(VISION_MODEL);
  const project = localProject(server.url, rows(1, { images: ["a.webp", "pictures/5.jpg"] }), { max_output_tokens: 2 });
  await sharp(join(project.folder, "pictures/0.jpg")).toFile(join(project.folder, "a.webp"));
  await project.run();
  expect(calls(project)).toBe(1);
});

it.each([
  ["a text-only model", { api_key_env: "RIGHT_KEY" }, /takes no pictures/],
  ["a wrong key", { api_key_env: "WRONG_KEY" }, /valid API key/],
  ["no key", {}, /valid API key/],
])("pauses, and says why, on %s", async (_, teacher, cause) => {
  const keys = { RIGHT_KEY: "dummy-right-key", WRONG_KEY: "dummy-wrong-key" };
  const server = await startLlama(TEXT_MODEL, ["--api-key", keys.RIGHT_KEY]);
  const project = localProject(server.url, rows(3), teacher);
  expect(await project.run([], keys)).toMatchObject({ code: 3, stderr: expect.stringMatching(cause) });
});

it("pauses while no server answers, and resumes beside one that is still starting", async () => {
  const port = await freePort();
  const project = localProject(`http://127.0.0.1:${port}/v1`, rows(1), { max_output_tokens: 2 });
  expect(await project.run()).toMatchObject({ code: 3, stderr: expect.stringContaining(`127.0.0.1:${port}`) });

  await Promise.all([project.run(), startLlama(VISION_MODEL, [], port)]);
  expect(calls(project)).toBe(1);
});
