import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({ ignores: ["build/", "build-*/", "tests/workloads/"] }, js.configs.recommended, {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
        eqeqeq: "error",
        "@typescript-eslint/no-non-null-assertion": "error",
        "@typescript-eslint/no-floating-promises": [
            "error",
            { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe", "it"] }] },
        ],
        // Names from a profile stay text.
        "no-restricted-properties": [
            "error",
            ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
        ],
    },
});
