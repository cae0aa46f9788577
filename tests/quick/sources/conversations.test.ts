import { describe, expect, it } from "vitest";
import { entriesOfRows, gist, pictures } from "../../helpers/sources.ts";

const talk = (...texts) => texts.map((value, index) => ({ from: index % 2 ? "gpt" : "human", value }));
const m4 = (dataset, imageCount, texts, more = {}) => ({
  sample_id: 1,
  conversations: talk(...texts),
  image: pictures(imageCount),
  choice_list: null,
  metadata: { dataset, task_instruction: "What differs?" },
  ...more,
});
const read = async (row) => (await entriesOfRows([row])).map(gist);
const THREE = "<image><image><image>";

describe("an M4 record", () => {
  it.each([
    ["imagecode", `Which image has a red kite${THREE}`, "Answer: Image 3", ["Which image has a red kite", [], "3"]],
    [
      "iconqa",
      "<image>Which fits?\nA. <image>\nB. <image>",
      "Answer: B",
      ["Image 1 Which fits?", ["Image 2", "Image 3"], "B"],
    ],
    [
      "nextqa",
      "Why did he run?\nA: to flee\nB: for fun\n",
      "B: for fun",
      ["Why did he run?", ["to flee", "for fun"], "B"],
    ],
    [
      "dreamsim",
      "Which is closer? <image> <image> <image>.\nOptions:\n(A) Image 3\n(B) Image 2",
      "A",
      ["Which is closer?", ["Image 3", "Image 2"], "A"],
    ],
    [
      "dreamsim",
      "Like <image>: <image> <image>?",
      "Image 3 is more similar to the reference image.",
      ["Like Image 1: Image 2, Image 3?", [], "3"],
    ],
    [
      "RecipeQA_VisualCloze",
      "Next? {image#1}\nChoice List:['Image A: {image#2}', 'Image B: {image#3}']Your answer is: ",
      "Image B",
      ["Next? Image 1", ["Image 2", "Image 3"], "B"],
    ],
    [
      "COMICS_Dialogue",
      `${THREE}Choice List:['it's me', 'boys' own, too']Your answer is:`,
      "it's me",
      ["What differs?", ["it's me", "boys' own, too"], "A"],
    ],
    [
      "TQA",
      `${THREE}Which part? Choice List:['B', 'A', 'C'] Your answer is:`,
      "A",
      ["Which part?", ["B", "A", "C"], "B"],
    ],
    ["Spot-the-Diff", `${THREE}Difference:`, "the car left", ["What differs?\nDifference:", [], "the car left"]],
    [
      "multi_vqa",
      `Compare ${THREE}. Answer the question using a single word or phrase.`,
      "alike",
      ["Compare Image 1, Image 2, Image 3.", [], "alike"],
    ],
  ])("of %s is read", async (dataset, question, gold, expected) => {
    expect(await read(m4(dataset, 3, [question, gold]))).toEqual([expected]);
  });

  it.each([
    ["<image><image>Relation: No glove is blackChoice List:['yes','no']Answer: ", true],
    ["<image><image>Question1:What is it? Answer1:['a pen']Choice List:['yes', 'no'] Your answer is:", true],
    ["Source Image:<image> Target Image:<image>Instruction:", true],
    ["<image>Caption#1:Tom ran.<image>Caption#2:", true],
    ["<image><image>Question: is it red? Choice List:['yes', 'no'] Your answer is:", false],
    ["Source Image: <image>\nTarget Image: <image>\nDescribe the edit.", false],
    ["Left: <image> Right: <image> Same cat?", false],
  ])("%j needs its task_instruction: %s", async (question, needs) => {
    const [[stem]] = await read(m4("x", 2, [question, "yes"]));
    expect(stem.startsWith("What differs?")).toBe(needs);
  });

  it("takes options from choice_list, and labels from the table or the config", async () => {
    const row = m4("nuscenes", 2, ["<image><image>\nColour?", "red"], { choice_list: ["blue", "red"] });
    const [entry] = await entriesOfRows([row]);
    expect(gist(entry)).toEqual(["Colour?", ["blue", "red"], "B"]);
    expect(entry).toMatchObject({ source: "nuscenes", category: "Multi-view", taskFamily: "driving_qa" });
    expect((await entriesOfRows([row], { categories: { nuScenes: "Driving" } }))[0].category).toBe("Driving");
  });

  it("is not named by its sample_id", async () => {
    const entries = await entriesOfRows([m4("x", 2, ["One?", "yes"]), m4("x", 2, ["Two?", "yes"])]);
    expect(entries[0].uid).not.toBe(entries[1].uid);
  });

  it("of contrastive_caption loses only the turns that say 'the last image'", async () => {
    const ask = "Which image is the caption describing?\n";
    const turns = [
      `${ask}A cat. <image> <image> <image>`,
      "The tertiary image",
      `${ask}They run.`,
      "The initial image",
    ];
    expect(await read(m4("contrastive_caption", 3, [...turns, `${ask}A dog.`, "The end image of the series"]))).toEqual(
      [[`${ask}A cat.`, [], "3"], [`${ask}They run.`, [], "1"], "unreliable_gold"],
    );
    const described = [
      "What is in the image 2 <image> <image>",
      "A cat is in the image.",
      "What is in the the final image",
      "A dog.",
    ];
    expect(await read(m4("contrastive_caption", 2, described))).toEqual([
      ["What is in the image 2", [], "A cat is in the image."],
      "unreliable_gold",
    ]);
    expect(await read(m4("other", 3, ["Which image?", "The last image"]))).toEqual([["Which image?", [], "3"]]);
  });

  it.each([
    [m4("x", 4, ["<image><image>Diff?", "x"]), "placeholder_mismatch"],
    [m4("x", 2, ["Diff?", "I'm sorry, I can't help with that."]), "refusal_gold"],
    [m4("x", 2, ["Diff?"]), "bad_gold"],
    [m4("x", 2, [], { conversations: talk("a tweet", "<image><image>Write one").reverse() }), "swapped_roles"],
    [m4("x", 2, ["a tweet", "<image><image>Write one"]), "swapped_roles"],
    [m4("x", 2, []), "malformed_row"],
    [m4("x", 2, ["", "x"]), "malformed_row"],
    [m4("x", 2, [], { conversations: [{ from: "tool", value: "x" }] }), "malformed_row"],
    [m4("x", 2, ["Diff?", "x"], { image: undefined, video: "a.mp4" }), "malformed_row"],
    [m4("x", 2, ["Diff?", "x"], { image: "a.jpg" }), "single_image"],
  ])("%# is dropped with its reason", async (row, reason) => {
    expect(await read(row)).toEqual([reason]);
  });
});

describe("a conversation of several turns", () => {
  const afterFirst = async (question) =>
    (await read(m4("x", 2, ["<image><image>Same place?", "yes", question, "red"])))[1];

  it("gives each turn all the pictures, and a uid of its own", async () => {
    const entries = await entriesOfRows([m4("x", 2, ["<image><image>One?", "yes", "Two?", "no"], { id: "r" })]);
    expect(entries.map(({ uid, origin, images }) => [uid, origin, images.length])).toEqual([
      ["r#1", "rows.jsonl:1 turn 1", 2],
      ["r#2", "rows.jsonl:1 turn 2", 2],
    ]);
  });

  it.each([
    "Why?",
    "And the second?",
    "What about the hat?",
    "What colour is it?",
    "What are they wearing?",
    "Which colour has the car you mentioned?",
    "Explain your previous answer.",
    "What does that mean?",
    "What is in his hand?",
    "What did you see in his hand?",
  ])("drops the follow-up %j", async (question) => expect(await afterFirst(question)).toBe("not_self_contained"));

  it.each([
    "What did the man hold after he fell?",
    "Why did baby raise his hand after eating?",
    "Why is man waving his hat?",
    "Which colour do both images share?",
    "In image 2, what colour is it?",
  ])("keeps %j", async (question) => expect(await afterFirst(question)).toEqual([question, [], "red"]));

  it.each(["<image><image>Which image is brighter?", "<image><image>Which image is brighter?\nA. 1\nB. 2"])(
    "drops the later turn %j, whose gold may count from either start",
    async (question) => {
      expect((await read(m4("x", 4, ["<image><image>Same?", "yes", question, "2"])))[1]).toBe("not_self_contained");
    },
  );

  it("may be stored as one list a field", async () => {
    const conversations = { from: ["human", "gpt"], value: ["Same?", "yes"] };
    expect(await read(m4("x", 2, [], { conversations }))).toEqual([["Same?", [], "yes"]]);
  });

  it("shows a turn no picture that comes later, and drops one whose numbering is unclear", async () => {
    const texts = [
      "<image><image>Same?",
      "yes",
      "Does <image> match?",
      "no",
      "<image><image>Which is darker?",
      "Image 2",
    ];
    const entries = await entriesOfRows([m4("x", 5, texts)]);
    expect(entries.map((entry) => entry.reason ?? entry.images.length)).toEqual([2, 3, "not_self_contained"]);
  });
});

it("reads messages with a system turn, content blocks and a tagged answer", async () => {
  const blocks = [
    { type: "image", image: "a.png" },
    { type: "image_url", image_url: { url: "b.png" } },
    { type: "text", text: "How many cats?" },
  ];
  const messages = [
    { role: "system", content: "Be brief." },
    { role: "user", content: blocks },
    { role: "assistant", content: "One and two.\n<answer>3</answer>" },
  ];
  const [entry] = await entriesOfRows([{ messages }]);
  expect(gist(entry)).toEqual(["How many cats?", [], "3"]);
  expect(entry.images.map(({ path }) => path)).toEqual(["a.png", "b.png"]);
});

it("takes the gold from after an assistant's thinking", async () => {
  const messages = [
    { role: "user", content: "<image><image> How many cats?" },
    { role: "assistant", content: "<think>One, and then <answer>2</answer>? No.</think>\n\n3" },
  ];
  const [entry] = await entriesOfRows([{ messages, images: pictures(2) }]);
  expect(gist(entry)).toEqual(["How many cats?", [], "3"]);
});
