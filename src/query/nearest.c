#include "query/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 127 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = LC_MIN(above[j], row[j - 1]) + 1;
            row[j] = LC_MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = LC_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static bool is_near(const char *wanted, const char *name, size_t *distance) {
    size_t wanted_length = strlen(wanted), length = strlen(name);
    size_t longer = LC_MAX(length, wanted_length), gap = longer - LC_MIN(length, wanted_length);
    size_t allowed = LC_MAX(wanted_length / 3, (size_t)1);
    *distance = gap;
    if (wanted_length >= 3 && strstr(name, wanted)) return true;
    if (!length || gap > allowed || longer > LONGEST_NAME) return false;
    *distance = edit_distance(wanted, wanted_length, name, length);
    return *distance <= allowed;
}

void lc_nearest_offer(lc_nearest *nearest, const char *name) {
    size_t distance;
    if (!is_near(nearest->wanted, name, &distance)) return;
    for (size_t i = 0; i < nearest->count; i++)
        if (strcmp(nearest->names[i], name) == 0) return;
    if (nearest->count < LC_NEAREST_COUNT)
        nearest->count++;
    else if (distance >= nearest->distances[LC_NEAREST_COUNT - 1])
        return;
    size_t at = nearest->count - 1;
    for (; at && nearest->distances[at - 1] > distance; at--) {
        nearest->names[at] = nearest->names[at - 1];
        nearest->distances[at] = nearest->distances[at - 1];
    }
    nearest->names[at] = name;
    nearest->distances[at] = distance;
}

void lc_nearest_suggest(const lc_nearest *nearest, lc_buffer *sentence) {
    for (size_t i = 0; i < nearest->count; i++) {
        const char *before = i == 0 ? " Did you mean " : i + 1 < nearest->count ? ", " : " or ";
        lc_buffer_format(sentence, "%s%s%s", before, nearest->names[i], i + 1 == nearest->count ? "?" : "");
    }
}
