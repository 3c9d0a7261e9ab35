import { render } from "preact";
import type { Page } from "./page";
import { App } from "./shell/app";
import { printEverySection } from "./shell/printout";

const page: Page = JSON.parse(document.getElementById("page")!.textContent!);
render(<App page={page} />, document.getElementById("app")!);
printEverySection(page);
