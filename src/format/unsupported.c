#include "format/unsupported.h"

#include "format/common/protobuf.h"
#include "format/common/text.h"

enum { PHRASE_WITHIN = 1 << 13 };

/* A trace is a run of packets in field 1. So is the start of a pprof file, but there they have only two fields. */
static bool is_perfetto(lc_text start) {
    enum { TRUSTED_UID = 3, TIMESTAMP = 8, SEQUENCE_ID = 10 };
    const uint8_t *bytes = (const uint8_t *)start.text;
    lc_protobuf_record packet = {0}, field = {0};
    if (!lc_protobuf_next(bytes, start.length, &packet) || packet.field != 1 || packet.wire != LC_PROTOBUF_BYTES)
        return false;
    size_t length = packet.end - packet.body, marks = 0;
    while (field.end < length && lc_protobuf_next(bytes + packet.body, length, &field))
        marks += field.wire == LC_PROTOBUF_NUMBER &&
                 (field.field == TRUSTED_UID || field.field == TIMESTAMP || field.field == SEQUENCE_ID);
    bool another_follows = packet.end < start.length && bytes[packet.end] == bytes[0];
    return marks && field.end == length && length > 8 && another_follows;
}

static bool is_tar(lc_text start) {
    enum { MAGIC_AT = 257 };
    return start.length > MAGIC_AT + 6 && memcmp(start.text + MAGIC_AT, "ustar", 5) == 0 && !start.text[MAGIC_AT - 1];
}

#define MAGIC(bytes) .magic = {bytes, sizeof(bytes) - 1}
#define RECORD "Record the program with: linecost run COMMAND"
#define RECORD_HEAP "Record the program's memory with: linecost run --allocs COMMAND"
#define UNPACK "Unpack it first"
#define THROUGH_PPROF "Convert it with: go tool pprof -proto [PROGRAM] FILE | linecost top -"
#define OPEN_ITS_INPUT "Open the profile that it was made from"

static const lc_unsupported_format formats[] = {
    {"compressed with xz", "Only gzip and zstd are read. Use: xz -dc FILE | linecost top -",
     MAGIC("\xfd"
           "7zXZ\0")},
    {"compressed with bzip2", "Only gzip and zstd are read. Use: bzip2 -dc FILE | linecost top -", MAGIC("BZh"),
     .phrase = "1AY&SY"},
    {"compressed with lz4", "Only gzip and zstd are read. Use: lz4 -dc FILE | linecost top -",
     MAGIC("\x04\x22\x4d\x18")},
    {"a zip archive", UNPACK, MAGIC("PK\3\4")},
    {"a 7-Zip archive", UNPACK, MAGIC("7z\xbc\xaf\x27\x1c")},
    {"a tar archive", UNPACK, .recognises = is_tar},
    {"a program, a library or a core dump", RECORD, MAGIC("\177ELF")},
    {"a script", RECORD, MAGIC("#!/")},
    {"a PNG picture", OPEN_ITS_INPUT, MAGIC("\x89PNG")},
    {"a PDF document", OPEN_ITS_INPUT, MAGIC("%PDF-")},
    {"an SVG picture", OPEN_ITS_INPUT, MAGIC("<"), .phrase = "<svg"},
    {"a web page", "Open it in a browser", MAGIC("<!DOCTYPE html")},
    {"a web page", "Open it in a browser", MAGIC("<!doctype html")},
    {"a web page", "Open it in a browser", MAGIC("<html")},
    {"a pointer of Git LFS", "Fetch the file with: git lfs pull", MAGIC("version https://git-lfs")},
    {"an SQLite database", "Export a profile from the tool that wrote it", MAGIC("SQLite format 3\0")},
    {"a table from linecost export", OPEN_ITS_INPUT, MAGIC("started,host,rank,")},

    {"a Perfetto trace",
     "Convert it with Perfetto's `traceconv json`, or start Chrome with --trace-startup-format=json",
     .recognises = is_perfetto},
    {"an Nsight Systems report", "Record the program with: linecost run --gpu COMMAND",
     MAGIC("NVIDIA Tegra Profiler Report")},
    {"a Java Flight Recorder file", "Convert it to folded stacks with async-profiler's jfrconv", MAGIC("FLR\0")},
    {"a Java heap dump", "Open it in a heap analyser", MAGIC("JAVA PROFILE 1.")},
    {"a .NET trace", "Convert it with: dotnet-trace convert --format Speedscope", MAGIC("Nettrace")},
    {"gprof's gmon.out", RECORD, MAGIC("gmon\1\0\0\0")},
    {"LLVM's profile for optimisation or coverage", RECORD, MAGIC("\x81rforpl\xff")},
    {"LLVM's profile for optimisation or coverage", RECORD, MAGIC("\xfflprofi\x81")},
    {"trace-cmd's trace.dat", RECORD, MAGIC("\x17\x08\x44tracing")},
    {"ftrace's log", RECORD, MAGIC("# tracer: ")},
    {"Julia's serialised data", "Deserialise it in Julia, and pass it to LineCost.view", MAGIC("7JL")},
    {"a JLD2 file", "Load it in Julia, and pass the data to LineCost.view", MAGIC("HDF5-based Julia Data Format")},
    {"a Memray capture", RECORD_HEAP, MAGIC("memray\0")},
    {"a heaptrack recording", "Convert it to folded stacks with: heaptrack_print -F OUT FILE", MAGIC("v "),
     .phrase = "\nX "},
    {"Massif's output", "Open what Massif writes with --xtree-memory=full", MAGIC("desc: "), .phrase = "\ntime_unit: "},
    {"DHAT's output", RECORD_HEAP, MAGIC("{"), .phrase = "\"dhatFileVersion\""},
    {"a jemalloc heap profile", "Convert it to folded stacks with: jeprof --collapsed PROGRAM FILE", MAGIC("heap_v2/")},
    {"a gperftools CPU profile", THROUGH_PPROF, MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")},
    {"a heap profile in pprof's old text format", THROUGH_PPROF, MAGIC("heap profile: ")},
    {"a Go profile in text form", THROUGH_PPROF, MAGIC("--- contention:")},
    {"a Go profile in text form", THROUGH_PPROF, MAGIC("--- mutex:")},
    {"a Go profile in text form", THROUGH_PPROF, MAGIC("goroutine profile: total ")},
    {"a Go profile in text form", THROUGH_PPROF, MAGIC("threadcreate profile: total ")},
    {"a dump of Go's stacks", "Fetch the profile without debug=2", MAGIC("goroutine "), .phrase = "]:"},
    {"a Go execution trace", "Take a profile from it with: go tool trace -pprof=sync FILE", MAGIC("go 1."),
     .phrase = " trace"},
    {"a V8 heap snapshot", "Record with: node --heap-prof", MAGIC("{\"snapshot\":")},
    {"V8's log", "Record with: node --cpu-prof", MAGIC("v8-version,")},
    {"V8's log, preprocessed", "Record with: node --cpu-prof", MAGIC("{\n  \"code\": [")},
    {"R's Rprof output", "Convert it to pprof with the R package profile", .phrase = "sample.interval="},

    {"GHC's profiling report", "Convert it to folded stacks with ghc-prof-flamegraph",
     .phrase = "Time and Allocation Profiling Report"},
    {"gprof's report", RECORD, .phrase = "Each sample counts as "},
    {"the output of perf report", "Open perf.data itself", .phrase = "# Event count (approx.):"},
    {"perf's dump of raw events", "Open perf.data itself", .phrase = "... raw event: size "},
    {"the output of perf stat", RECORD, .phrase = "Performance counter stats for"},
    {"the output of strace -c", RECORD, .phrase = "usecs/call"},
    {"the report of Python's profiler", "Open the file that `python -m cProfile -o FILE` saves",
     .phrase = "ncalls  tottime"},
    {"the report of Python's line_profiler", RECORD, .phrase = "Timer unit: "},
    {"the report of node --prof", "Record with: node --cpu-prof", .phrase = "Statistical profiling result from"},
    {"the report of callgrind_annotate", OPEN_ITS_INPUT, .phrase = "Events recorded: "},
    {"pprof's report", OPEN_ITS_INPUT, .phrase = "Showing nodes accounting for"},
    {"pprof's report", OPEN_ITS_INPUT, .phrase = "-----------+-------"},
    {"pprof's report", OPEN_ITS_INPUT, .phrase = "PeriodType: "},
    {"the report of macOS's sample", "Convert it with FlameGraph's stackcollapse-sample.awk",
     .phrase = "Analysis of sampling "},
    {"an edited table of tracy-csvexport", "Open it as that tool wrote it", .phrase = "ns_since_start"},
    {"a page of Prometheus metrics", RECORD, .phrase = "# TYPE "},
};

static bool has_marks(lc_text start, const lc_unsupported_format *format) {
    lc_text first = {start.text, LC_MIN(start.length, format->magic.length)};
    lc_text first_lines = {start.text, LC_MIN(start.length, (size_t)PHRASE_WITHIN)};
    return lc_text_equals(first, format->magic) && (!format->phrase || lc_text_find(first_lines, format->phrase)) &&
           (!format->recognises || format->recognises(start));
}

const lc_unsupported_format *lc_find_unsupported_format(lc_text start) {
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++)
        if (has_marks(start, &formats[i])) return &formats[i];
    return NULL;
}
