//! `cargo xtask test`.

use std::fs;

use agui_bundle::{Profile, Run};
use anyhow::{Context, Result};

use crate::{Product, metadata, product::packages, setup, step};

impl Product {
    pub(crate) fn test(&self, playwright_args: &[&str]) -> Result<()> {
        let (workspace, chromium) = (&self.workspace, setup::chromium()?);
        setup::root_packages(workspace)?;
        self.build(Profile::Dev)?;
        step("Running the Rust tests");
        workspace.cargo("test")?.args(["--workspace", "--quiet"]).run()?;

        self.copy_kit()?;
        step("Running the browser tests");
        let mut playwright = setup::npm_tool(workspace, "playwright")?;
        playwright.args(["test", "--config", "end2end"]).args(playwright_args);
        playwright.env("CHROMIUM", chromium).envs(self.locations(Profile::Dev)?).run()
    }

    /// The Playwright kit comes with the crate, so that it always has the version of the rest.
    fn copy_kit(&self) -> Result<()> {
        let metadata = metadata(&self.workspace, &["--filter-platform", "host-tuple"])?;
        let (_, source) = packages(&metadata)
            .find(|(name, _)| *name == "agui-test")
            .context("the Playwright kit is in `agui-test`; add that to [dev-dependencies]")?;
        let kit = self.workspace.root.join("end2end").join("kit");
        fs::create_dir_all(&kit)?;
        for file in fs::read_dir(source.join("playwright"))? {
            let file = file?;
            fs::write(kit.join(file.file_name()), fs::read(file.path())?)?;
        }
        Ok(())
    }
}
