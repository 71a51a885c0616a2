/* The recorder, fed with saved wire records instead of a process. README.md says how to write a scenario. */
#include <fcntl.h>
#include <glob.h>

#include "os/file.h"
#include "record/build/builder.h"
#include "record/recording.h"
#include "record/replay/records.h"
#include "record/transport/code_file.h"
#include "record/transport/validate.h"
#include "store/store.h"
#include "support/profiles.h"

#define SCENARIOS TESTS_FOLDER "/record/replay/scenarios"
#define END_OF_RUN (100 * LC_MILLISECOND)

static char folder[] = "/tmp/linecost-replay-XXXXXX";

typedef struct {
    bool wall, allocs, zones, gpu;
} modes;

typedef struct {
    modes modes;
    const char *records, *expected;
} scenario;

static script read_script(const char *records, int64_t origin) {
    script in = {.folder = folder, .origin = origin};
    for (char *rest = lc_arena_format(&in.arena, "%s", records), *line; (line = strsep(&rest, "\n"));)
        if (*line && *line != '#' && !lc_starts_with(line, "record ")) read_line(&in, line);
    return in;
}

/* Does what the drain does, but with no thread and no clock, so that times are exact. */
static void feed(lc_builder *builder, saved_record saved, lc_profile *profile) {
    /* In a block of its own, so that a sanitizer sees a read past its end. */
    lc_wire_head *record = memcpy(lc_alloc(saved.size, 1), saved.head, saved.size);
    const lc_wire_code *code = (const void *)record;
    if (saved.head->type != LC_WIRE_EVENTS && !lc_record_is_well_formed(record, saved.size))
        profile->info.lost++;
    else
        lc_builder_add(builder, record,
                       record->type == LC_WIRE_CODE && code->kind == LC_CODE_FILE ? lc_open_code_file(code) : -1);
    free(record);
}

static lc_profile *build(const script *in, modes wanted) {
    static lc_open_wait open_waits[LC_OPEN_WAITS];
    lc_profile *profile = lc_profile_new();
    lc_samples *samples = &profile->samples;
    lc_builder *builder = lc_builder_new(profile, samples, in->origin);
    lc_heap_metrics heap = wanted.allocs ? lc_heap_metrics_open(profile, samples, false) : (lc_heap_metrics){0};
    lc_zone_builder *zones = wanted.zones ? lc_zone_builder_new(profile, samples, "-OFF") : NULL;
    lc_gpu_builder *gpu = wanted.gpu ? lc_gpu_builder_new(profile, samples, in->origin) : NULL;
    if (wanted.wall) lc_builder_count_wall(builder, open_waits);
    if (wanted.allocs) lc_builder_count_allocations(builder, &heap);
    lc_builder_count_zones(builder, zones);
    lc_builder_count_gpu(builder, gpu);
    if (gpu && zones) lc_gpu_builder_follow_zones(gpu, zones);
    for (size_t i = 0; i < in->records.count; i++) feed(builder, in->records.items[i], profile);
    profile->info.lost += lc_builder_lost(builder);
    lc_builder_free(builder);
    if (zones) lc_zone_builder_close(zones, END_OF_RUN, 0);
    if (gpu) lc_gpu_builder_conclude(gpu, &(lc_gpu_settings){.met_runtime = true});
    lc_gpu_builder_free(gpu);
    return profile;
}

/* The whole way: through the ring and the recording's threads, into a file, and back. */
static lc_profile *record_and_reopen(const scenario *each) {
    lc_error error;
    lc_recording recording;
    char *path = lc_format("%s/replay.lcp", folder);
    lc_record_options options = {.output = path, .rate = 1000, .engine = "timer"};
    options.allocations = (lc_allocation_settings){.wanted = each->modes.allocs, .interval = 1};
    assert_true(lc_recording_create(&recording, &options, &error) && lc_recording_open_output(&recording, 0, &error));
    lc_recording_begin(&recording);
    script in = read_script(each->records, lc_now());
    for (size_t i = 0; i < in.records.count; i++) {
        void *room = lc_ring_reserve(&recording.segment.session->ring, in.records.items[i].size, 1);
        assert_non_null(room);
        lc_ring_commit(memcpy(room, in.records.items[i].head, in.records.items[i].size));
    }
    lc_recording_end(&recording, 0);
    lc_recording_free(&recording);
    lc_buffer bytes = {0};
    lc_profile *profile = lc_profile_new();
    assert_true(lc_read_file(path, SIZE_MAX / 2, &bytes, &error) &&
                lc_store_read(profile, bytes.items, bytes.count, &error));
    assert_int_equal(unlink(path), 0);
    LC_ARRAY_FREE(bytes);
    script_free(&in);
    free(path);
    return profile;
}

/* Outermost first, with `>` where a stack continues from the place that gave it its work. */
static const char *stack_text(const lc_profile *profile, lc_stack_id stack, lc_arena *arena) {
    const char *text = "";
    for (; stack; stack = profile->stacks.items[stack].parent) {
        lc_frame frame = profile->frames.items[profile->stacks.items[stack].frame];
        const char *name = lc_profile_text(profile, profile->functions.items[frame.function].name);
        if (frame.line)
            name = lc_arena_format(arena, "%s(%s:%u)", name, lc_base_name(lc_profile_text(profile, frame.file)),
                                   frame.line);
        const char *link = !profile->stacks.items[stack].parent ? "" : frame.flags & LC_FRAME_CONTINUES ? ">" : ";";
        text = lc_arena_format(arena, "%s%s%s", link, name, text);
    }
    return text;
}

/* Sums by a text. */
typedef struct {
    lc_strings keys;
    LC_ARRAY(double) sums;
} totals;

static void add_to(totals *all, const char *key, double value) {
    lc_string id = lc_intern(&all->keys, key);
    LC_EXTEND(all->sums, (size_t)id + 1);
    all->sums.items[id] += value;
}

static int alphabetically(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted lines, in the arena. It frees the totals. */
static char *list_totals(totals *all, lc_arena *arena) {
    const char **lines = lc_arena_alloc(arena, all->sums.count + 1, sizeof *lines);
    size_t count = 0;
    for (lc_string id = 1; id < all->sums.count; id++)
        if (all->sums.items[id] != 0)
            lines[count++] =
                lc_arena_format(arena, "%s = %g\n", lc_strings_get(&all->keys, id).text, all->sums.items[id]);
    qsort((void *)lines, count, sizeof *lines, alphabetically);
    lc_buffer text = {0};
    for (size_t i = 0; i < count; i++) lc_buffer_add_text(&text, lines[i]);
    char *list = lc_arena_text(arena, lc_buffer_text(&text), text.count);
    LC_ARRAY_FREE(text);
    lc_strings_free(&all->keys);
    LC_ARRAY_FREE(all->sums);
    return list;
}

/* It frees the profile. */
static char *describe(lc_profile *profile, lc_arena *arena) {
    assert_valid_profile(profile);
    totals all = {0};
    for (size_t row = 0; row < profile->samples.count; row++) {
        lc_context context = profile->contexts.items[profile->samples.contexts[row]];
        lc_thread thread = profile->threads.items[context.thread];
        const char *zones =
            context.zones ? lc_arena_format(arena, " in %s", stack_text(profile, context.zones, arena)) : "";
        const char *stack = stack_text(profile, profile->samples.stacks[row], arena);
        const char *place = lc_arena_format(arena, "%s/%s%s%s%s",
                                            lc_profile_text(profile, profile->processes.items[thread.process].name),
                                            lc_profile_text(profile, thread.name), zones, *stack ? " " : "", stack);
        lc_weight weights[LC_MAX_METRICS];
        for (size_t i = lc_samples_weights(&profile->samples, row, weights); i-- > 0;) {
            lc_metric metric = profile->metrics.items[weights[i].metric];
            double unit = strcmp(lc_profile_text(profile, metric.unit), "ns") == 0 ? (double)LC_MILLISECOND : 1;
            add_to(&all, lc_arena_format(arena, "%s %s", lc_profile_text(profile, metric.name), place),
                   weights[i].value / unit);
        }
    }
    add_to(&all, "lost", (double)profile->info.lost);
    add_to(&all, "collections", (double)profile->info.collections);
    for (size_t i = 0; i < profile->notes.count; i++)
        add_to(&all, lc_arena_format(arena, "note %s", lc_profile_text(profile, profile->notes.items[i])), 1);
    lc_profile_free(profile);
    return list_totals(&all, arena);
}

static scenario read_scenario(const char *path, lc_arena *arena) {
    lc_buffer bytes = {0};
    lc_error error;
    assert_true(lc_read_file(path, SIZE_MAX / 2, &bytes, &error));
    char *text = lc_arena_text(arena, lc_buffer_text(&bytes), bytes.count), *divider = strstr(text, "\n---\n");
    LC_ARRAY_FREE(bytes);
    assert_non_null(divider);
    *divider = '\0';
    modes wanted = {strstr(text, " --wall"), strstr(text, " --allocs"), strstr(text, " --zones"),
                    strstr(text, " --gpu")};
    return (scenario){wanted, text, divider + strlen("\n---\n")};
}

static void assert_listing(const char *found, const char *expected, const char *how) {
    if (strcmp(found, expected) == 0) return;
    (void)printf("Expected:\n%s\nFound:\n%s\n", expected, found);
    fail_msg("the profile differs, %s", how);
}

static void replay_scenario(void **state) {
    lc_arena arena = {0};
    scenario each = read_scenario(*state, &arena);
    script in = read_script(each.records, lc_now());
    assert_listing(describe(build(&in, each.modes), &arena), each.expected, "straight from the builder");
    /* Zone events do not come through the ring, --wall looks at a live process, and --gpu asks what the agent met. */
    if (!each.modes.zones && !each.modes.wall && !each.modes.gpu)
        assert_listing(describe(record_and_reopen(&each), &arena), each.expected, "in the saved file");
    script_free(&in);
    lc_arena_free(&arena);
}

enum { PROCESSES = 3, THREADS = 3, LIBRARIES = 4, FUNCTIONS = 3, DEEPEST = 6, FIRST_ADDRESS = 0x10000 };

/* What a program is really doing, kept in the plainest way. */
typedef struct {
    uint32_t image;
    uint32_t builds[LIBRARIES]; /* which code is at each library's addresses; 0 for none */
    struct {
        uint32_t serial, depth, frames[DEEPEST]; /* each a library and a function */
    } threads[THREADS];
} true_process;

static void add_random_sample(uint64_t *seed, true_process *process, uint32_t index, lc_buffer *text, totals *truth) {
    uint32_t *frames = process->threads[index].frames, *depth = &process->threads[index].depth;
    uint32_t kept = random_below(seed, LC_MIN(*depth, (uint32_t)DEEPEST - 1) + 1), weight = 1 + random_below(seed, 9);
    *depth = kept + 1 + random_below(seed, DEEPEST - kept);
    lc_buffer key = {0};
    lc_buffer_format(&key, "cpu p%u/t%u ", process->image, process->threads[index].serial);
    lc_buffer_format(text, "sample image=%u thread=%u cpu=%ums kept=%u frames=", process->image,
                     process->threads[index].serial, weight, kept);
    for (uint32_t i = 0; i < *depth; i++) {
        if (i >= kept) {
            frames[i] = random_below(seed, (size_t)LIBRARIES * FUNCTIONS);
            lc_buffer_format(text, "%u%c", FIRST_ADDRESS + frames[i] * FUNCTION_SIZE, i + 1 < *depth ? ',' : '\n');
        }
        uint32_t code = process->builds[frames[i] / FUNCTIONS];
        if (i) lc_buffer_add_text(&key, ";");
        if (code)
            lc_buffer_format(&key, "%c%u", 'a' + frames[i] % FUNCTIONS, code);
        else
            lc_buffer_add_text(&key, "[unknown]");
    }
    add_to(truth, lc_buffer_text(&key), weight);
    LC_ARRAY_FREE(key);
}

static void add_random_step(uint64_t *seed, true_process *process, uint32_t serial, lc_buffer *text, totals *truth) {
    uint32_t choice = random_below(seed, 100), index = random_below(seed, THREADS);
    if (!process->image || choice < 1) {
        *process = (true_process){.image = serial};
        lc_buffer_format(text, "process image=%u pid=7 name=p%u\n", serial, serial);
    } else if (choice < 12) {
        uint32_t library = random_below(seed, LIBRARIES);
        process->builds[library] = serial;
        lc_buffer_format(text, "code image=%u start=%u functions=a%u,b%u,c%u\n", process->image,
                         FIRST_ADDRESS + library * FUNCTIONS * FUNCTION_SIZE, serial, serial, serial);
    } else if (!process->threads[index].serial) {
        process->threads[index].serial = serial;
        process->threads[index].depth = 0;
        lc_buffer_format(text, "thread image=%u thread=%u tid=%u name=t%u\n", process->image, serial, index + 1,
                         serial);
    } else if (choice < 17) {
        lc_buffer_format(text, "thread-end image=%u thread=%u\n", process->image, process->threads[index].serial);
        process->threads[index].serial = 0;
    } else {
        add_random_sample(seed, process, index, text, truth);
    }
}

/* Processes exec, threads come and go under the same ids, and code replaces other code, all mixed with samples. */
TEST(every_sample_gets_the_thread_and_the_names_of_its_moment) {
    for (uint64_t run = 0; run < 40; run++) {
        uint64_t seed = run;
        true_process processes[PROCESSES] = {0};
        lc_buffer text = {0};
        totals truth = {0};
        for (uint32_t serial = 1; serial < 600; serial++)
            add_random_step(&seed, &processes[random_below(&seed, PROCESSES)], serial, &text, &truth);
        script in = read_script(lc_buffer_text(&text), 0);
        assert_true(truth.sums.count > 100);
        assert_listing(describe(build(&in, (modes){0}), &in.arena), list_totals(&truth, &in.arena),
                       lc_arena_format(&in.arena, "with seed %d", (int)run));
        script_free(&in);
        LC_ARRAY_FREE(text);
    }
}

static void damage_randomly(uint64_t *seed, saved_record *record) {
    /* The recorder makes events itself. Paths and the flag for made-up ids stay, so that nothing else is looked at. */
    if (record->head->type == LC_WIRE_EVENTS) return;
    size_t limit = record->head->type == LC_WIRE_CODE    ? offsetof(lc_wire_code, path)
                   : record->head->type == LC_WIRE_PLACE ? offsetof(lc_wire_place, file)
                                                         : record->size;
    size_t at = random_below(seed, LC_MIN(limit, record->size));
    if (!random_below(seed, 4))
        record->size = at + 1;
    else if (at >= sizeof record->head->type)
        ((uint8_t *)record->head)[at] ^= (uint8_t)(1 << random_below(seed, 8));
    record->head->flags |= LC_WIRE_FOREIGN_IDS;
}

static void survive_stray_writes(void **state) {
    const glob_t *files = *state;
    for (uint64_t run = 0; run < 100 * files->gl_pathc; run++) {
        uint64_t seed = run;
        lc_arena arena = {0};
        scenario each = read_scenario(files->gl_pathv[run % files->gl_pathc], &arena);
        script in = read_script(each.records, lc_now());
        for (int i = 0; i < 4; i++) damage_randomly(&seed, &in.records.items[random_below(&seed, in.records.count)]);
        lc_profile *profile = build(&in, each.modes);
        assert_valid_profile(profile);
        lc_profile_free(profile);
        script_free(&in);
        lc_arena_free(&arena);
    }
}

static bool remove_folder(void) {
    char *pattern = lc_format("%s/*", folder);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) unlink(files.gl_pathv[i]);
    globfree(&files);
    free(pattern);
    return rmdir(folder) == 0;
}

int main(void) {
    glob_t files;
    if (!mkdtemp(folder) || glob(SCENARIOS "/*.txt", 0, NULL, &files) != 0) return 1;
    LC_ARRAY(struct CMUnitTest) tests = {0};
    for (size_t i = 0; i < files.gl_pathc; i++)
        LC_PUSH(tests, (struct CMUnitTest){lc_base_name(files.gl_pathv[i]), replay_scenario,
                                           .initial_state = files.gl_pathv[i]});
    LC_PUSH(tests, (struct CMUnitTest)cmocka_unit_test(every_sample_gets_the_thread_and_the_names_of_its_moment));
    LC_PUSH(tests, (struct CMUnitTest)cmocka_unit_test_prestate(survive_stray_writes, &files));
    int failures = _cmocka_run_group_tests("replay", tests.items, tests.count, NULL, NULL);
    LC_ARRAY_FREE(tests);
    globfree(&files);
    return !remove_folder() || failures;
}
