import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { writeParquet } from "../../../shared/files/parquet-write.ts";
import { sourceFiles } from "../../../shared/sources/source-files.ts";
import { scratch } from "../../helpers/folders.ts";
import { entriesOf, fileWith, gist } from "../../helpers/sources.ts";

const EXPECTED = ["Which, here?", ["cat", "dog"], "B"];
const png = (background) =>
  sharp({ create: { width: 8, height: 8, channels: 3, background } })
    .png()
    .toBuffer();

describe("a table", () => {
  it.each([
    ["q.csv", 'images,question,options,gold\na b.jpg|c.jpg,"Which, here?",cat|dog,B\n'],
    ["q.csv", '\uFEFFImages;Question;Options;Gold\r\n\r\n;;;\r\n"a b.jpg; c.jpg";Which, here?;"cat; dog";dog\r\n'],
    [
      "q.csv",
      'sep=,\nMy questions,,,\n\nimage_1,Image 2,question,A,B,C,answer\na b.jpg,c.jpg,"Which, here?",cat,dog,,B',
    ],
    ["q.CSV", 'images,question,choices,gold\r"[""a b.jpg"", ""c.jpg""]","Which, here?","[\'cat\', \'dog\']",B\r'],
    ["q.csv", 'gold,question,images\nB,"Which, here?\nA. cat\nB. dog","a b.jpg, c.jpg"\n'],
    ["q.tsv", "images\tquestion\toptions\tgold\n['a b.jpg' 'c.jpg']\tWhich, here?\t(A) cat (B) dog\tB\n"],
    [
      "q.txt",
      Buffer.from(
        "\uFEFFimages\tquestion\toption_a\toption_b\tgold\r\na b.jpg|c.jpg\tWhich, here?\tcat\tdog\tB\r\n",
        "utf16le",
      ),
    ],
  ])("%# is read however it was saved", async (name, content) => {
    const entries = await entriesOf(fileWith(name, content));
    expect(entries.map(gist)).toEqual([EXPECTED]);
    expect(entries[0].images.map(({ path }) => path)).toEqual(["a b.jpg", "c.jpg"]);
  });

  it("drops a row whose cells are shifted, missing or garbled, by its number", async () => {
    const rows = [
      "images,question,gold,note",
      "a.jpg|b.jpg,Same, or not?,yes,",
      "a.jpg|b.jpg,Same?",
      "a.jpg|b.jpg,Caf\xe9?,yes,",
      'a.jpg|b.jpg,A 5" nail?,yes,',
    ];
    const entries = await entriesOf(fileWith("q.csv", Buffer.from(rows.join("\n"), "latin1")));
    expect(entries.map((entry) => entry.detail ?? entry.stem)).toEqual([
      expect.stringMatching(/^q.csv:2: it has 5 cells/),
      expect.stringMatching(/^q.csv:3: it has no gold/),
      expect.stringMatching(/^q.csv:4: it is not UTF-8/),
      'A 5" nail?',
    ]);
  });

  it.each(["\t", ","])("drops the rows that a stray quote joins, with the separator %j", async (separator) => {
    const rows = [
      "images,question,gold",
      'a.jpg|b.jpg,"Go is where?,left',
      'c.jpg|d.jpg,Which is 5",pipe',
      "e.jpg|f.jpg,Same?",
    ];
    const entries = await entriesOf(fileWith("q.txt", rows.join("\n").replaceAll(",", separator)));
    expect(entries.map(({ detail }) => detail)).toEqual([
      expect.stringMatching(/^q.txt:2: a stray quote joins rows 2 to 3/),
      expect.stringMatching(/^q.txt:3: a stray quote/),
      expect.stringMatching(/^q.txt:4: it has no gold/),
    ]);
  });

  it("keeps a quoted cell of several lines with commas", async () => {
    const path = fileWith("q.csv", 'images,question,gold\na.jpg|b.jpg,"Look, here.\nCat, or dog?",cat');
    expect((await entriesOf(path)).map(gist)).toEqual([["Look, here.\nCat, or dog?", [], "cat"]]);
  });

  it.each([
    ["answer", "Image 1|Image 2", "bad_gold"],
    ["answer", "3|1|2", "bad_gold"],
    ["gold", "3|1|2", ["Which?", ["3", "1", "2"], "B"]],
  ])("reads %s 1 among %s as JSON's integer", async (column, options, expected) => {
    const path = fileWith("q.csv", `images,question,options,${column}\na.jpg|b.jpg,Which?,${options},1`);
    expect((await entriesOf(path)).map(gist)).toEqual([expected]);
  });

  it("is refused where a quote never closes, or a column is there twice", async () => {
    await expect(entriesOf(fileWith("q.csv", 'images,question,gold\na,"Wh'))).rejects.toThrow(/q.csv:2: a quote/);
    await expect(entriesOf(fileWith("q.csv", "question,gold,Gold\na,b,c"))).rejects.toThrow(/two columns/);
  });

  it("drops a row whose text is past the limit", async () => {
    const path = fileWith("q.csv", `images,question,gold\na.jpg|b.jpg,${"x".repeat(2 ** 20)},yes`);
    expect(await entriesOf(path)).toMatchObject([{ detail: "q.csv:2: its text is over 1 MB" }]);
  });

  it("without a question column says so for each row", async () => {
    const entries = await entriesOf(fileWith("q.csv", "image;caption\na.jpg;A cat"));
    expect(entries).toMatchObject([{ detail: expect.stringMatching(/no question text.*image, caption/) }]);
  });

  it("may hold pictures as base64", async () => {
    const files = await Promise.all(["red", "blue"].map(png));
    const cell = `['${files.map((bytes) => bytes.toString("base64")).join("', '")}']`;
    const kept = new Map();
    const path = fileWith("q.tsv", `index\tquestion\tA\tB\tanswer\timage\n0\tWhich, here?\tcat\tdog\tB\t${cell}\n`);
    const [entry] = await entriesOf(path, { kept });
    expect(entry.images.map((image) => kept.get(image.path))).toEqual(files);
  });
});

describe("Parquet", () => {
  const columns = {
    id: "int",
    question: "string",
    choices: { list: "string" },
    answer: "string",
    images: { list: "image" },
  };

  it("gives embedded pictures by content, and stores only those of its questions", async () => {
    const [red, blue, green] = await Promise.all(["red", "blue", "green"].map(png));
    const row = (id, answer, files) => ({
      id,
      question: EXPECTED[0],
      choices: EXPECTED[1],
      answer,
      images: files.map((bytes) => ({ bytes, path: "dog.png" })),
    });
    const path = join(scratch(), "q.parquet");
    await writeParquet(path, columns, [row(0, "(B)", [red, blue]), row(1, "hidden", [red, green])]);
    const kept = new Map();
    const [question, drop] = await entriesOf(path, { kept });
    expect([question.uid, gist(question), drop.reason]).toEqual(["0", EXPECTED, "bad_gold"]);
    const image = { root: "embedded", path: expect.stringMatching(/^images\/embedded\/[0-9a-f]{32}\.png$/) };
    expect(question.images).toEqual([image, image]);
    expect([...kept]).toEqual([
      [question.images[0].path, red],
      [question.images[1].path, blue],
    ]);
  });

  it("gives a ClassLabel's name", async () => {
    const features = { label: { _type: "ClassLabel", names: ["no", "yes"] } };
    const bytes = parquetWriteBuffer({
      columnData: [
        { name: "images", data: ["a.jpg|b.jpg", "a.jpg|b.jpg"], type: "STRING" },
        { name: "question", data: ["Same?", "Alike?"], type: "STRING" },
        { name: "label", data: [1n, -1n], type: "INT64" },
      ],
      kvMetadata: [{ key: "huggingface", value: JSON.stringify({ info: { features } }) }],
    });
    const entries = await entriesOf(fileWith("q.parquet", Buffer.from(bytes)));
    expect(entries.map(gist)).toEqual([["Same?", [], "yes"], "bad_gold"]);
  });

  it("is read from a folder in order, without its held-out splits", async () => {
    const folder = scratch();
    const images = ["a.jpg", "b.jpg"].map((path) => ({ bytes: null, path }));
    for (const [id, name] of ["train-1", "test-0", "train-0"].entries()) {
      await writeParquet(join(folder, `nlvr2/${name}.parquet`), columns, [
        { id, question: "Same?", answer: "no", images },
      ]);
    }
    expect(await sourceFiles(folder)).toEqual(["nlvr2/train-0.parquet", "nlvr2/train-1.parquet"]);
    expect(await entriesOf(folder)).toMatchObject([
      { uid: "2", origin: "nlvr2/train-0.parquet:1", images: [{ root: "mine", path: "a.jpg" }, { path: "b.jpg" }] },
      { uid: "0" },
    ]);
  });
});
