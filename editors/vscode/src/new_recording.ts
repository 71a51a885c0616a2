// Which file a run saved. It is linecost.lcp, or linecost.2.lcp and so on if another run held that name. Files are told
// apart by inode, since a recording is renamed while it is written, and another run's keeps changing.
import { readdirSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";

function filesIn(folder: string, names: RegExp): (Stats & { path: string })[] {
    return readdirSync(folder)
        .filter((name) => names.test(name))
        .flatMap((name) => {
            const path = join(folder, name);
            const stats = statSync(path, { throwIfNoEntry: false });
            return stats ? [Object.assign(stats, { path })] : [];
        });
}

/** Call it before the run. The function that it returns gives the path of the first recording begun since, if any. */
export function watchForRecording(folder: string): () => string | undefined {
    const earlier = new Set(filesIn(folder, /^linecost\./).map(({ ino }) => ino));
    return () =>
        filesIn(folder, /^linecost(\.\d+)?\.lcp$/)
            .filter(({ ino }) => !earlier.has(ino))
            .sort((one, other) => one.birthtimeMs - other.birthtimeMs)[0]?.path;
}
