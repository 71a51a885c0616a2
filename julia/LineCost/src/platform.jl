# Where recording works. Elsewhere the package loads, its macros only evaluate their expressions, and it says so.

const PLATFORM = Sys.MACHINE
const IS_SUPPORTED = startswith(PLATFORM, "x86_64-") && occursin("-linux", PLATFORM) && !occursin("musl", PLATFORM)
const UNSUPPORTED = "recording needs Linux on x86-64 with glibc, and this Julia is for $PLATFORM"
