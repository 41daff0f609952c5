import { expect, test } from "./fixtures.js";

test("a task is added with a form, ticked, and still there after a reload", async ({
  page,
  agui,
}) => {
  await page.goto("/");
  await agui.live();
  await page.getByLabel("Message").fill("Water the plants");
  await page.getByRole("button", { name: "Send" }).click();

  await expect(page.getByLabel("Title")).toHaveValue("Water the plants");
  await page.getByLabel("Urgent").check();
  await agui.run(() => page.getByRole("button", { name: "Submit" }).click());

  const task = agui.slot("chat:list:main").getByLabel("Water the plants");
  expect(await agui.run(() => task.check())).toBe("completed");
  await page.reload();
  await expect(task).toBeChecked();
});
