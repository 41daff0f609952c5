/** The inspector on a page, as a developer works it. */
export class Inspector {
  constructor(page) {
    this.page = page;
    this.overlay = page.getByRole("region", { name: "agui inspector" });
    this.list = this.overlay.getByRole("listbox", { name: "Frames" });
    this.rows = this.list.getByRole("option");
    this.findings = this.overlay.getByRole("list", { name: "Findings" }).getByRole("listitem");
    this.details = this.overlay.getByRole("complementary", { name: "Details" });
    this.filter = this.overlay.getByRole("searchbox", { name: "Filter" });
    this.slider = this.overlay.getByRole("slider", { name: "Show the page at seq" });
  }

  /** Resolves once it has read the log. */
  async open() {
    await this.page.evaluate(() => agui.inspect());
    await this.overlay.getByRole("status").filter({ hasText: "found." }).waitFor();
  }

  show(tab) {
    return this.overlay.getByRole("radio", { name: tab }).check();
  }

  button(name) {
    return this.overlay.getByRole("button", { name, exact: true });
  }

  /** The boxes in a column of the topology. */
  column(name) {
    return this.overlay.getByRole("list", { name }).getByRole("listitem");
  }
}
