export { Program } from "../../crates/agui-test/playwright/program.js";
