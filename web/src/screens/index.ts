// Every screen, in the order of the tabs. The page opens on the first that is offered.
import { flame } from "../flame/flame";
import type { ScreenKind } from "../shell/screen";
import { overview } from "./overview";

export const screens: [ScreenKind, ...ScreenKind[]] = [
    overview,
    flame,
];
