import { Streamdown } from "streamdown/core";
import { mountWith } from "./streamdown.js";

export const mount = mountWith(Streamdown);
