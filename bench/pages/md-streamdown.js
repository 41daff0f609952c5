import { Streamdown } from "streamdown";
import { mountWith } from "./streamdown.js";

export const mount = mountWith(Streamdown);
