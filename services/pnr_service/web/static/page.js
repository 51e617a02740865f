// Every page loads this. The server renders everything; scripts only fetch it and swap parts.
import { leadCrumbsBack } from "./crumbs.js";
import { sendFormsInPlace } from "./forms.js";
import { keepLive } from "./live.js";

sendFormsInPlace();
leadCrumbsBack();
keepLive();
