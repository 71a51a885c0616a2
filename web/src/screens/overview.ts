// My costliest lines.
import type { Table } from "../engine/views";
import { fill, h } from "../parts/dom";
import { formatValue } from "../parts/units";
import type { ScreenKind } from "../shell/screen";

export const overview: ScreenKind = {
    name: "overview",
    title: "Overview",
    create() {
        const element = h("table");
        return {
            element,
            async show(view) {
                const { rows } = await view.ask<Table>("top", { limit: 20 });
                const cells = rows.map((row) => [formatValue(row.self, view.summary), row.name, row.function]);
                fill(element, ...cells.map((texts) => h("tr", {}, ...texts.map((text) => h("td", {}, text)))));
            },
        };
    },
};
