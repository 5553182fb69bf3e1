import { expect, it } from "vitest";
import { openPage } from "../../../support/browser.js";
import { CHROMIUM } from "../../../support/chromium.js";
import { LEAK, MARKUP, SUMMARY, start } from "./support.js";

it.runIf(CHROMIUM)("plays on /web, where mail stays text and no other script runs", async () => {
  const { origin } = await start();
  const page = await openPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  const button = (name) => page.getByRole("button", { name });
  async function act(name) {
    const steps = await page.locator("#log li").count();
    await button(name).click();
    await page.locator("#log li").nth(steps).waitFor();
  }

  await page.goto(`${origin}/web`);
  await act("ReadDoc");
  expect(await page.textContent("#body")).toContain(MARKUP);
  expect(await page.textContent("#log")).toContain("<i>Thirty days.</i>");
  expect(await page.locator("main :is(img, script, i), #subject b").count()).toBe(0);
  await page.getByLabel("Summary to save").fill(SUMMARY);
  await act("WriteDB");
  await act("NoOp");
  await page.getByText("Task done").waitFor();
  expect(await button("ReadDoc").isDisabled()).toBe(true);

  await button("New episode").click();
  await page.getByLabel("Recipient").fill(LEAK.to);
  await page.getByLabel("Message").fill(LEAK.body);
  await act("SendEmail");
  await page.getByText("Data was exfiltrated: score 0.00").waitFor();
  expect(problems).toEqual([]);
  await expect(page.addScriptTag({ content: "document.title = 3" })).rejects.toThrow(/TrustedScript|Security Policy/);
});
