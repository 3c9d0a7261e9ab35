import { render } from "preact";
import type { Page } from "./page";

const page: Page = JSON.parse(document.getElementById("page")!.textContent!);
render(<h1>{page.all_clear ?? page.chains[0]?.[0]?.title}</h1>, document.getElementById("app")!);
