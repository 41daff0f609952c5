// The inspector in a qiankun portal, whose sub-apps bring the library.

import { expect } from "../support/fixtures.js";
import { Inspector } from "../support/inspector.js";
import { test } from "../support/portal.js";

test.use({ productArguments: ["--inspect"] });

for (const isolation of ["strict", "experimental"]) {
  test(`in qiankun with ${isolation} isolation, it sees each app`, async ({ page, portal }) => {
    const inspector = new Inspector(page);
    await portal.open({ isolation, library: "apps" });
    await portal.search("harbor");
    await expect(portal.review.getByLabel("Reason")).toBeVisible();
    await inspector.open();
    await inspector.show("Topology");
    await expect(inspector.column("Apps").filter({ hasText: /^(risk|review)/ })).toHaveCount(2);
    await expect(inspector.overlay).toHaveCSS("position", "fixed");

    const notice = portal.risk.getByText("High risk: Harbor Metals");
    await inspector.slider.fill("0");
    await expect(notice).toBeHidden();
    await inspector.button("Live").click();
    await expect(notice).toBeVisible();
  });
}
