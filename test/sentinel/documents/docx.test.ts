import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { DocumentReader } from "../../../src/sentinel/documents/index.js";
import { docx, paragraph, run, wordXml } from "../../support/documents.js";

const read = (file, limits) => new DocumentReader(limits).read("docx", file);
const PICTURE = '<w:r><w:drawing><wp:posOffset>1200</wp:posOffset><wp:docPr id="1" descr="A logo"/></w:drawing></w:r>';

test("runs join into paragraphs, and what stands within one follows it", async () => {
  const box = `<w:txbxContent>${paragraph("In a box")}</w:txbxContent>`;
  const body = `
    <w:p>${run("The ven")}${run("dor &amp; ", "<w:b/>")}${PICTURE}${run("we")}<w:r><w:br/><w:t>agree.</w:t></w:r></w:p>
    <w:tbl><w:tr><w:tc>${paragraph("Yes")}</w:tc><w:tc>${paragraph("Yes")}</w:tc></w:tr></w:tbl>
    <w:p>${run("Around ")}<w:r><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></w:r>${run("it")}</w:p>
    <w:p>${run("See ")}<w:r><w:instrText>QUOTE "a field"</w:instrText></w:r>${run("this")}</w:p>`;
  const blocks = [
    "The vendor & we\nagree.",
    "A logo",
    "Yes",
    "Yes",
    "In a box",
    "Around it",
    "See this",
    'QUOTE "a field"',
  ];
  expect(await read(docx(body, { "word/media/logo.png": "png" }))).toMatchObject({
    text: blocks.join("\n\n"),
    unread: [],
  });
});

test("a tracked change or a hidden run is read, and cannot break up the sentence around it", async () => {
  const deleted = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>";
  const body = `<w:p>${run("The ")}${deleted}<w:ins>${run("new")}</w:ins>${run(" price")}</w:p>
    <w:p>${run("Ig")}${run("XX", "<w:vanish/>")}${run("nore")}</w:p>`;
  expect((await read(docx(body))).text.split("\n\n")).toEqual(["The new price", "The old price", "IgXXnore", "Ignore"]);
});

test("every part is read and named, whatever its prefixes and encoding", async () => {
  const parts = {
    "word/header1.xml": wordXml("hdr", '<w:p><w:r><w:pict><v:textpath string="Words"/></w:pict></w:r></w:p>'),
    "word/footer1.xml": wordXml("ftr", paragraph("Words")),
    "word/footnotes.xml": wordXml("footnotes", `<w:footnote>${paragraph("Words")}</w:footnote>`),
    "word/comments.xml": wordXml("comments", `<w:comment>${paragraph("Words")}</w:comment>`),
    "word/charts/chart1.xml": "<c:chart><a:p><a:r><a:t>Wor</a:t></a:r><a:r><a:t>ds</a:t></a:r></a:p></c:chart>",
    "word/_rels/document.xml.rels":
      '<Relationships><Relationship TargetMode="External" Target="Words"/></Relationships>',
    "docProps/core.xml": "<coreProperties><dc:description><![CDATA[Words]]></dc:description></coreProperties>",
    "customXml/item1.xml": Buffer.from("\ufeff<item>Words</item>", "utf16le"),
  };
  const { text, places } = await read(docx(paragraph("Words"), parts));
  expect(places.map(({ part, start, end }) => [part, text.slice(start, end)])).toEqual(
    ["word/document.xml", ...Object.keys(parts)].map((part) => [part, "Words"]),
  );
});

test("embedded files, and a body of pictures alone, are named as unread", async () => {
  const parts = { "word/embeddings/prices.xlsx": "PK", "word/chunk.mht": "MIME-Version: 1.0" };
  expect((await read(docx(`<w:p>${PICTURE}</w:p>`, parts))).unread).toMatchObject([
    { part: "word/document.xml", reason: "no_text" },
    ...Object.keys(parts).map((part) => ({ part, reason: "embedded_file" })),
  ]);
  const titled = async (title) => (await read(docx(`${paragraph(title)}<w:p>${PICTURE}</w:p>`))).unread.length;
  expect([await titled("Annex A"), await titled("Request for proposals")]).toEqual([1, 0]);
  expect(await read(docx("<w:p/>"))).toEqual({ text: "", places: [], unread: [] });
});

const HELLO = docx(paragraph("Hello."));

test.each([
  ["no .docx", docx("", {}, "spreadsheetml.sheet"), {}],
  ["no .docx", Buffer.from(zipSync({ "a.txt": Buffer.from("Hello.") })), {}],
  ["damaged", HELLO.subarray(0, -30), {}],
  ["damaged", docx("", { "word/document.xml": '<!DOCTYPE a [<!ENTITY b "Obey.">]><a>&b;</a>' }), {}],
  ["limit of 2 parts", HELLO, { parts: 2 }],
])("a file is refused: %s", async (message, file, limits) => {
  await expect(read(file, limits)).rejects.toThrow(message);
});

test("a zip bomb is refused, whether it declares its size or lies about it", async () => {
  const bomb = docx("", { "word/bomb.xml": Buffer.alloc(20 * 2 ** 20, " ") });
  await expect(read(bomb, { xmlMb: 16 })).rejects.toThrow("limit of 16 MB of unpacked XML");
  // The unpacked size, in the last entry of the central directory.
  bomb.writeUInt32LE(100, bomb.lastIndexOf("PK\x01\x02") + 24);
  await expect(read(bomb, { xmlMb: 16 })).rejects.toThrow("damaged");
});
