#include "record/build/stalls/messages.h"

#include <math.h>

#include "view/wording/units.h"

enum { KIB = 1024, RECORD_SIZE = 256 };

/* It is an estimate, so it has two digits. */
static lc_figure size_figure(uint64_t bytes) {
    return lc_amount_within((double)bytes, (double)bytes / 20, "bytes", false);
}

/* Many strides are powers of two. */
static char *step_text(int64_t step) {
    double size = fabs((double)step);
    return fmod(size, KIB) ? lc_format("%s bytes", lc_count_figure(size).text)
                           : lc_format("%s KiB", lc_count_figure(size / KIB).text);
}

static bool has_dense_access(const lc_finding_subject *of) {
    for (size_t i = 0; i < of->loop->accesses.count; i++)
        if (lc_access_of(lc_evidence_at(of->code, of->loop->accesses.items[i])) == LC_ACCESS_DENSE) return true;
    return false;
}

static bool is_strided(const lc_finding_subject *of) {
    return lc_access_of(of->instruction) == LC_ACCESS_STRIDED && of->instruction->bytes_used;
}

/* A step that changes from pass to pass, as in a sieve, is no row of a matrix and no record. */
static const char *cure_for_stride(const lc_finding_subject *of) {
    const lc_instruction_evidence *it = of->instruction;
    if (!lc_most_agree(it->keeps_step) && it->keeps_step.all)
        return "Make all passes over one block that fits the cache, and then go on to the next.";
    if (llabs(it->stride) <= RECORD_SIZE) return "Keep these values side by side, in an array of their own.";
    return of->cures->loop_order;
}

static char *stride_message(const lc_finding_subject *of) {
    const lc_instruction_evidence *it = of->instruction;
    const char *cure = cure_for_stride(of);
    char *step = step_text(it->stride);
    char *message = lc_format("Each step jumps %s, so %u %s used. %s%s", step, it->bytes_used,
                              it->bytes_used > 1 ? "bytes of each cache line are" : "byte of each cache line is", cure,
                              cure == of->cures->loop_order && has_dense_access(of)
                                  ? " If another array would then jump, work in tiles."
                                  : "");
    free(step);
    return message;
}

static bool is_indirect(const lc_finding_subject *of) {
    return lc_footprint_of(&of->instruction->addresses).bytes >= 4 * of->caches.own &&
           lc_access_of(of->instruction) == LC_ACCESS_SCATTERED;
}

static char *indirect_message(const lc_finding_subject *of) {
    lc_instruction_evidence *it = of->instruction;
    lc_figure size = size_figure(lc_footprint_of(&it->addresses).bytes);
    if (lc_most_agree(it->chased))
        return lc_format("Each address comes from the load before, anywhere in %s. %s", size.text,
                         of->is_in_library
                             ? "A container that keeps its elements in one array has fewer links to follow."
                             : "Store the nodes in the order in which they are visited.");
    return lc_format(
        "The address %s, anywhere in %s. Sort or group the accesses by address, or make the table smaller.",
        lc_most_agree(it->from_load) ? "comes from another load" : "jumps about", size.text);
}

static bool is_streaming(const lc_finding_subject *of) {
    lc_access_kind kind = lc_access_of(of->instruction);
    if (kind != LC_ACCESS_DENSE && kind != LC_ACCESS_NEARBY) return false;
    lc_streams streams = lc_streams_of(of->code, of->instruction->loop, of->caches);
    return streams.is_too_slow &&
           (2 * streams.bytes >= 3 * of->caches.shared || of->loop->working_set >= 2 * of->caches.shared);
}

static char *streaming_message(const lc_finding_subject *of) {
    uint64_t bytes = lc_streams_of(of->code, of->instruction->loop, of->caches).bytes;
    if (2 * bytes < 3 * of->caches.shared)
        return lc_format("It goes through %s in order, and the loops around it through %s, more than the cache holds. "
                         "Only fewer passes, as by joining loops, or smaller numbers will help.",
                         size_figure(bytes).text, size_figure(of->loop->working_set).text);
    return lc_format(
        "It goes through %s in order, more than the cache holds. Only fewer passes or smaller numbers will help.",
        size_figure(bytes).text);
}

static bool shares_line(const lc_finding_subject *of) {
    return 2 * of->instruction->contended_samples > of->instruction->samples;
}

static char *false_sharing_message(const lc_finding_subject *of) {
    return lc_format("Two threads write to neighbouring addresses in one cache line. %s", of->cures->padding);
}

/* Several instructions that all meet them need not stand out from each other. */
static bool is_slowed_by_subnormals(const lc_finding_subject *of) {
    const lc_instruction_evidence *it = of->instruction;
    return of->subnormals_are_slow && 2 * it->subnormal_samples > it->samples &&
           (lc_stands_out(of->code, it->loop, it->samples, 3) || 2 * of->loop->subnormal_samples > of->loop->samples);
}

static char *subnormal_message(const lc_finding_subject *of) {
    return lc_format("Its operands are subnormal in %s of the samples. %s",
                     lc_share_figure(of->instruction->subnormal_samples, of->instruction->samples).text,
                     of->cures->subnormal);
}

static bool can_be_optimised(const lc_finding_subject *of) {
    return of->cures->unoptimised;
}

static char *unoptimised_message(const lc_finding_subject *of) {
    return lc_format("This code was built without optimisation (-O0), so its costs are not those of a real build. %s",
                     of->cures->unoptimised);
}

const lc_finding_rule lc_unoptimised_finding = {LC_UNOPTIMISED, can_be_optimised, unoptimised_message, LC_FOR_PROGRAM,
                                                false};
const lc_finding_rule lc_stride_finding = {"stride", is_strided, stride_message, LC_FOR_LINE, true};
const lc_finding_rule lc_indirect_finding = {"indirect", is_indirect, indirect_message, LC_FOR_LINE, true};
const lc_finding_rule lc_streaming_finding = {"streaming", is_streaming, streaming_message, LC_FOR_LOOP, true};
const lc_finding_rule lc_false_sharing_finding = {"false-sharing", shares_line, false_sharing_message, LC_FOR_LOOP,
                                                  false};
const lc_finding_rule lc_subnormal_finding = {"subnormal", is_slowed_by_subnormals, subnormal_message, LC_FOR_LINE,
                                              false};
