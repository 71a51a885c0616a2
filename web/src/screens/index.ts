// Every screen, in the order of the tabs. The page opens on the first that is offered.
import { flame } from "../flame/flame";
import type { ScreenKind } from "../shell/screen";
import { timeline } from "../timeline/timeline";
import { diff } from "./diff";
import { file } from "./file";
import { functionScreen } from "./function";
import { overview } from "./overview";

export const screens: [ScreenKind, ...ScreenKind[]] = [diff, overview, flame, file, timeline, functionScreen];
