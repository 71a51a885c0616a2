/* Random profiles, and checks on whole profiles that do not rely on the chunk schema. */
#ifndef LC_TESTS_PROFILES_H
#define LC_TESTS_PROFILES_H

#include <stdio.h>
#include <string.h>

#include "model/profile.h"
#include "support/unit.h"

/* Small, large and extreme numbers alike. */
static inline uint64_t random_width(uint64_t *seed) {
    uint64_t word = random_word(seed) >> random_below(seed, 64);
    return random_below(seed, 4) ? word : ~word;
}

static inline lc_string random_string(uint64_t *seed, lc_profile *profile) {
    char bytes[12];
    size_t length = random_below(seed, sizeof bytes);
    for (size_t i = 0; i < length; i++) bytes[i] = (char)random_word(seed);
    return lc_intern_bytes(&profile->strings, bytes, length);
}

static inline double random_weight(uint64_t *seed, uint32_t kind) {
    switch (kind) {
    case 0: return 1e6;
    case 1: return 1000.0 * random_below(seed, 2000);
    case 2: return (double)(int64_t)random_width(seed);
    default: return (double)(int64_t)random_width(seed) / 7e9;
    }
}

static inline void add_random_code(uint64_t *seed, lc_profile *profile) {
    lc_function function = {.line = (uint32_t)random_width(seed), .language = random_below(seed, 6)};
    lc_string *texts[] = {&function.name, &function.signature, &function.module, &function.binary, &function.file};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) *texts[i] = random_string(seed, profile);
    function.flags = random_below(seed, 4);
    lc_frame frame = {lc_profile_add_function(profile, function), function.file, function.line + 1, function.flags & 1};
    frame.flags |= random_below(seed, LC_STALL_COUNT) << LC_FRAME_STALL_SHIFT;
    lc_frame_id id = lc_profile_add_frame(profile, frame);
    lc_stack_id stack = lc_profile_add_stack(profile, random_below(seed, profile->stacks.count), id);
    lc_binary_id binary = lc_profile_add_binary(profile, (lc_binary_identity){function.binary, function.module});
    size_t known = profile->locations.count;
    lc_location_id location = lc_profile_add_location(profile, (lc_location){random_width(seed), binary, stack});
    lc_instruction instruction = {location, function.signature, random_below(seed, 16), (int32_t)random_width(seed)};
    if (location == known && random_below(seed, 2)) LC_PUSH(profile->instructions, instruction);
    lc_loop loop = {id, (uint32_t)random_width(seed), random_below(seed, 17)};
    if (!random_below(seed, 4)) LC_PUSH(profile->loops, loop);
}

static inline void add_random_places(uint64_t *seed, lc_profile *profile) {
    lc_string a = random_string(seed, profile), b = random_string(seed, profile), c = random_string(seed, profile);
    uint32_t number = (uint32_t)random_width(seed);
    lc_process_id process = lc_profile_add_process(profile, (lc_process){number, (int32_t)~number, a, b, c});
    lc_thread_id thread = lc_profile_add_thread(profile, (lc_thread){process, number + 1, b});
    lc_profile_add_context(profile, (lc_context){thread, number / 2, random_below(seed, profile->stacks.count), a});
    profile->threads.items[1 + random_below(seed, thread)].name = random_below(seed, 2) ? c : 0;
    profile->processes.items[1 + random_below(seed, process)].name = b;
}

/* What a recorder might do between two appends. The new samples go to `batch` and to the profile. */
static inline void grow_randomly(uint64_t *seed, lc_profile *profile, lc_samples *batch, size_t size) {
    for (size_t n = random_below(seed, size); n > 0; n--) add_random_code(seed, profile);
    for (size_t n = random_below(seed, 4); n > 0; n--) add_random_places(seed, profile);
    char text[16];
    (void)snprintf(text, sizeof text, "m%u", random_below(seed, 4));
    lc_metric_id metric;
    assert_true(lc_profile_add_metric(profile, text, "ns", &metric));
    lc_profile_add_note(profile, "note %s", text);
    lc_profile_add_library_root(profile, text);
    lc_profile_add_path_rule(profile,
                             (lc_path_rule){.path = lc_profile_intern(profile, text), .kind = LC_PATH_PACKAGE});
    lc_string kind_of_finding = random_string(seed, profile);
    lc_profile_add_finding(profile, (lc_finding){LC_LAST(profile->notes), metric + 7, kind_of_finding, 1, metric});
    lc_profile_add_source(profile, (lc_source){random_string(seed, profile), metric & 1, text, metric % 3});

    lc_edge edge = {random_below(seed, profile->frames.count), (lc_frame_id)profile->frames.count - 1,
                    (lc_context_id)profile->contexts.count - 1, metric, (int64_t)*seed};
    LC_PUSH(profile->edges, edge);

    lc_samples_clear(batch);
    uint32_t kind = random_below(seed, 4);
    for (size_t n = random_below(seed, size); n > 0; n--) {
        lc_span span = {.start = (int64_t)random_width(seed) / 8, .duration = random_below(seed, 1000)};
        span.context = random_below(seed, profile->contexts.count);
        span.stack = random_below(seed, profile->stacks.count);
        span.text = kind_of_finding;
        if (n % 2) lc_span_set_size(&span, random_weight(seed, kind));
        LC_PUSH(batch->spans, span);
        LC_PUSH(batch->communications, (lc_communication){span.start, span.duration, random_width(seed), span.context,
                                                          span.text, 0, (uint32_t)n % 3});
    }
    for (size_t n = random_below(seed, 4 * size), i = 0; i < n; i++) {
        lc_sample sample = {.time = kind & 1 ? (int64_t)random_width(seed) : (int64_t)i * 1000000};
        sample.stack = random_below(seed, profile->stacks.count);
        sample.context = random_below(seed, profile->contexts.count);
        sample.location = random_below(seed, profile->locations.count);
        sample.count = kind & 2 ? (uint32_t)random_width(seed) : 1;
        lc_weight weight = {.metric = random_below(seed, profile->metrics.count)};
        weight.value = random_weight(seed, kind);
        lc_samples_add(batch, sample, &weight, 1);
    }
    lc_samples_add_all(&profile->samples, batch);

    lc_info *info = &profile->info;
    lc_string *texts[] = {&info->command, &info->directory, &info->host, &info->engine, &info->origin};
    lc_string changed = random_string(seed, profile);
    *texts[random_below(seed, LC_COUNT_OF(texts))] = changed;
    info->started_at = (int64_t)random_width(seed);
    info->duration += 1000000000;
    info->cpu_time = (int64_t)random_width(seed);
    info->asked_rate = random_below(seed, 2) * 1000;
    info->lost = random_width(seed);
}

/* The first `count` samples of both are the same, bit for bit. */
static inline void assert_same_samples(const lc_samples *a, const lc_samples *b, size_t count) {
    for (size_t row = 0; row < count; row++) {
        lc_sample x = lc_samples_get(a, row), y = lc_samples_get(b, row);
        assert_true(x.time == y.time && x.stack == y.stack && x.context == y.context && x.count == y.count);
        assert_int_equal(x.location, y.location);
        lc_weight ours[LC_MAX_METRICS], theirs[LC_MAX_METRICS];
        size_t weights = lc_samples_weights(a, row, ours);
        assert_int_equal(lc_samples_weights(b, row, theirs), weights);
        for (size_t i = 0; i < weights; i++)
            assert_true(ours[i].metric == theirs[i].metric && ours[i].value == theirs[i].value);
    }
}

static inline void assert_same_bytes(const void *a, size_t a_length, const void *b, size_t b_length) {
    assert_int_equal(a_length, b_length);
    assert_memory_equal(a, b, a_length);
}

#define ASSERT_SAME_ROWS(a, b)                                                                                         \
    assert_same_bytes((a).items, LC_ITEM_SIZE(a) * (a).count, (b).items, LC_ITEM_SIZE(b) * (b).count)

static inline void assert_same_profile(const lc_profile *a, const lc_profile *b) {
    assert_int_equal(lc_strings_count(&a->strings), lc_strings_count(&b->strings));
    for (lc_string id = 0; id < lc_strings_count(&a->strings); id++) {
        lc_text x = lc_strings_get(&a->strings, id), y = lc_strings_get(&b->strings, id);
        assert_same_bytes(x.text, x.length, y.text, y.length);
    }
    ASSERT_SAME_ROWS(a->functions, b->functions);
    ASSERT_SAME_ROWS(a->frames, b->frames);
    ASSERT_SAME_ROWS(a->stacks, b->stacks);
    ASSERT_SAME_ROWS(a->processes, b->processes);
    ASSERT_SAME_ROWS(a->threads, b->threads);
    ASSERT_SAME_ROWS(a->contexts, b->contexts);
    ASSERT_SAME_ROWS(a->metrics, b->metrics);
    ASSERT_SAME_ROWS(a->notes, b->notes);
    ASSERT_SAME_ROWS(a->library_roots, b->library_roots);
    ASSERT_SAME_ROWS(a->path_rules, b->path_rules);
    ASSERT_SAME_ROWS(a->findings, b->findings);
    ASSERT_SAME_ROWS(a->edges, b->edges);
    ASSERT_SAME_ROWS(a->binaries, b->binaries);
    ASSERT_SAME_ROWS(a->locations, b->locations);
    ASSERT_SAME_ROWS(a->instructions, b->instructions);
    ASSERT_SAME_ROWS(a->loops, b->loops);
    assert_int_equal(a->sources.count, b->sources.count);
    for (size_t i = 0; i < a->sources.count; i++) {
        lc_source x = a->sources.items[i], y = b->sources.items[i];
        assert_true(x.path == y.path && x.flags == y.flags);
        assert_same_bytes(x.text, x.length + 1, y.text, y.length + 1);
    }
    ASSERT_SAME_ROWS(a->samples.spans, b->samples.spans);
    ASSERT_SAME_ROWS(a->samples.communications, b->samples.communications);
    assert_int_equal(a->samples.count, b->samples.count);
    assert_same_samples(&a->samples, &b->samples, a->samples.count);
    lc_info x = a->info, y = b->info;
    assert_true(x.command == y.command && x.directory == y.directory && x.host == y.host && x.engine == y.engine);
    assert_true(x.started_at == y.started_at && x.duration == y.duration && x.cpu_time == y.cpu_time);
    assert_true(x.asked_rate == y.asked_rate && x.lost == y.lost && x.complete == y.complete && x.origin == y.origin);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is a suffix, not an expression. */
#define ASSERT_ALL_BELOW(table, member, limit)                                                                         \
    for (size_t i = 0; i < (table).count; i++) assert_true((table).items[i] member < (limit))
/* NOLINTEND(bugprone-macro-parentheses) */

/* All that a query takes for granted. */
static inline void assert_valid_profile(const lc_profile *p) {
    size_t strings = lc_strings_count(&p->strings);
    ASSERT_ALL_BELOW(p->functions, .name, strings);
    ASSERT_ALL_BELOW(p->functions, .signature, strings);
    ASSERT_ALL_BELOW(p->functions, .module, strings);
    ASSERT_ALL_BELOW(p->functions, .binary, strings);
    ASSERT_ALL_BELOW(p->functions, .file, strings);
    ASSERT_ALL_BELOW(p->functions, .language, LC_LAST_LANGUAGE + 1);
    ASSERT_ALL_BELOW(p->frames, .function, p->functions.count);
    ASSERT_ALL_BELOW(p->frames, .file, strings);
    ASSERT_ALL_BELOW(p->stacks, .parent, i ? i : 1);
    ASSERT_ALL_BELOW(p->stacks, .frame, p->frames.count);
    ASSERT_ALL_BELOW(p->processes, .name, strings);
    ASSERT_ALL_BELOW(p->processes, .command, strings);
    ASSERT_ALL_BELOW(p->processes, .host, strings);
    ASSERT_ALL_BELOW(p->threads, .process, p->processes.count);
    ASSERT_ALL_BELOW(p->threads, .name, strings);
    ASSERT_ALL_BELOW(p->contexts, .thread, p->threads.count);
    ASSERT_ALL_BELOW(p->contexts, .zones, p->stacks.count);
    ASSERT_ALL_BELOW(p->samples.spans, .context, p->contexts.count);
    ASSERT_ALL_BELOW(p->samples.spans, .stack, p->stacks.count);
    ASSERT_ALL_BELOW(p->samples.spans, .text, strings);
    ASSERT_ALL_BELOW(p->samples.communications, .context, p->contexts.count);
    ASSERT_ALL_BELOW(p->samples.communications, .name, strings);
    ASSERT_ALL_BELOW(p->samples.communications, .peers, strings);
    ASSERT_ALL_BELOW(p->contexts, .type, strings);
    ASSERT_ALL_BELOW(p->metrics, .name, strings);
    ASSERT_ALL_BELOW(p->metrics, .unit, strings);
    ASSERT_ALL_BELOW(p->sources, .path, strings);
    ASSERT_ALL_BELOW(p->findings, .file, strings);
    ASSERT_ALL_BELOW(p->findings, .kind, strings);
    ASSERT_ALL_BELOW(p->findings, .message, strings);
    ASSERT_ALL_BELOW(p->edges, .caller, p->frames.count);
    ASSERT_ALL_BELOW(p->edges, .callee, p->frames.count);
    ASSERT_ALL_BELOW(p->edges, .context, p->contexts.count);
    ASSERT_ALL_BELOW(p->binaries, .path, strings);
    ASSERT_ALL_BELOW(p->binaries, .build_id, strings);
    ASSERT_ALL_BELOW(p->locations, .binary, p->binaries.count);
    ASSERT_ALL_BELOW(p->locations, .frames, p->stacks.count);
    ASSERT_ALL_BELOW(p->instructions, .location, p->locations.count);
    ASSERT_ALL_BELOW(p->instructions, .text, strings);
    ASSERT_ALL_BELOW(p->loops, .header, p->frames.count);
    ASSERT_ALL_BELOW(p->notes, , strings);
    ASSERT_ALL_BELOW(p->library_roots, , strings);
    assert_true(p->info.command < strings && p->info.directory < strings);
    assert_true(p->info.host < strings && p->info.engine < strings && p->info.origin < strings);
    assert_true(p->samples.metric_limit <= p->metrics.count && p->metrics.count <= LC_MAX_METRICS);
    for (size_t row = 0; row < p->samples.count; row++)
        assert_true(p->samples.stacks[row] < p->stacks.count && p->samples.contexts[row] < p->contexts.count &&
                    p->samples.locations[row] < p->locations.count);
}

#endif
