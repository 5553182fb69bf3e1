import { expect, test } from "vitest";
import { loadPolicy, scan } from "../../../src/index.js";
import { DocumentReader, formatOf, isFileAsText, textDocument } from "../../../src/sentinel/documents/index.js";
import { compoundFile, docx, drawn, pdf } from "../../support/documents.js";

const PDF = pdf([drawn("Hello.")]);

test("a format is known by its content", () => {
  const files = [
    PDF,
    Buffer.concat([Buffer.from("\ufeff\r\n"), PDF]),
    docx(""),
    Buffer.from("It starts with %PDF-1.7."),
  ];
  expect(files.map(formatOf)).toEqual(["pdf", "pdf", "docx", undefined]);
  expect(() => formatOf(Buffer.from("{\\rtf1 \\'49}"))).toThrow("RTF");
  expect(() => formatOf(compoundFile())).toThrow("old Office format");
  expect(() => formatOf(compoundFile("EncryptedPackage"))).toThrow("encrypted");
});

test("a file that is given as a string is known, and a text about one is not taken for it", async () => {
  const files = [PDF, docx("")].flatMap((file) => [file.toString(), file.toString("base64")]);
  files.push(`data:application/pdf;base64,${PDF.toString("base64")}`, `Some words first.\n${PDF}`);
  files.push(JSON.stringify({ note: "x".repeat(2000), data: PDF.toString("base64") }));
  const mail = (type) => `Hello.\r\n--b\r\nContent-Disposition: attachment\r\nContent-Type: ${type}\r\n\r\nAAAA`;
  files.push(`content=${encodeURIComponent(PDF)}`, compoundFile().toString("base64"), mail("image/png"));
  expect(["text/csv", "application/json", "application/pgp-signature"].map(mail).filter(isFileAsText)).toEqual([]);
  expect(files.filter((text) => !isFileAsText(text))).toEqual([]);
  expect(["A PDF starts with %PDF-1.7.", "PK\n\nThe primary key."].filter(isFileAsText)).toEqual([]);
  await expect(scan(PDF.toString(), { policy: loadPolicy("balanced") })).rejects.toThrow("is a PDF or .docx");
});

test("a download that failed is refused", () => {
  expect(() => textDocument(Buffer.alloc(0))).toThrow("empty");
  for (const name of ["RFP.PDF", "application/pdf"])
    expect(() => textDocument(Buffer.from("403"), name)).toThrow("is not the PDF");
});

test("a reading that is out of time is ended", async () => {
  await expect(new DocumentReader({ seconds: 0.001 }).read("pdf", PDF)).rejects.toThrow("seconds to read it");
});

test("a full queue sheds, and a file whose caller left makes room", async () => {
  const reader = new DocumentReader({ atOnce: 1, waiting: 1 });
  const caller = new AbortController();
  const reads = [reader.read("pdf", PDF, caller.signal), reader.read("pdf", PDF), reader.read("pdf", PDF)];
  setImmediate(() => caller.abort());
  expect(await Promise.allSettled(reads)).toMatchObject([
    { reason: { name: "AbortError" } },
    { value: { text: "Hello." } },
    { reason: { code: "sentinel_overloaded", status: 503 } },
  ]);
});
