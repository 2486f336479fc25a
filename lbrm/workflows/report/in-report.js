// The explorer inside a report, which opens with its tour.

import { pageData } from "../../display/page.js";
import { mountOffline } from "../../explorer/offline.js";

const explorer = await mountOffline(document.getElementById("explorer") ?? document.body, await pageData());
explorer.openTour();
