// The test kit's gateway, which here is the `agui` of this checkout.

import { aguiBin } from "./locations.js";

export { Gateway, append, data, edit, end } from "../../crates/agui-test/playwright/gateway.js";

process.env.AGUI_BIN = aguiBin;
