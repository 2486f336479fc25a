// The explorer inside a report.

import { pageData } from "../../display/page.js";
import { mountOffline } from "../../explorer/offline.js";

await mountOffline(document.getElementById("explorer") ?? document.body, await pageData());
