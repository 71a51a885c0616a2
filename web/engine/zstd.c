/* The part of libzstd that the store's reader calls, done by the worker: Debian has no libzstd for WebAssembly. */
#include <stdint.h>
#include <stdlib.h>
#include <zstd.h>

/* Returns the length that it wrote, or SIZE_MAX. */
size_t lc_host_decompress(void *to, size_t room, const void *from, size_t length);

/* RFC 8878, section 3.1.1.1. */
unsigned long long ZSTD_getFrameContentSize(const void *src, size_t srcSize) {
    const uint8_t *frame = src;
    if (srcSize < 5) return ZSTD_CONTENTSIZE_ERROR;
    size_t single_segment = frame[4] >> 5 & 1, size_flag = frame[4] >> 6;
    size_t start = 6 - single_segment + (1U << (frame[4] & 3)) / 2;
    size_t width = size_flag ? 1U << size_flag : single_segment;
    if (!width || start + width > srcSize) return ZSTD_CONTENTSIZE_ERROR;
    unsigned long long size = 0;
    for (size_t i = width; i-- > 0;) size = size << 8 | frame[start + i];
    return width == 2 ? size + 256 : size;
}

ZSTD_DCtx *ZSTD_createDCtx(void) {
    return malloc(1);
}

size_t ZSTD_freeDCtx(ZSTD_DCtx *dctx) {
    free(dctx);
    return 0;
}

size_t ZSTD_decompressDCtx(ZSTD_DCtx *dctx __attribute__((unused)), void *dst, size_t dstCapacity, const void *src,
                           size_t srcSize) {
    return lc_host_decompress(dst, dstCapacity, src, srcSize);
}

unsigned ZSTD_isError(size_t code) {
    return code == SIZE_MAX;
}

const char *ZSTD_getErrorName(size_t code __attribute__((unused))) {
    return "a chunk does not decompress";
}
