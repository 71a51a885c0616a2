#include "runtimes/julia/record/advice/line_syntax.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '!' || (unsigned char)letter > 127;
}

/* The last character of the string that starts at `quote`. */
static const char *end_of_string(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at : at - 1;
}

/* The bracket that closes the one at `open`, or the end of the text. */
static const char *end_of_brackets(const char *open) {
    const char *at = open;
    for (int depth = 0; *at; at++) {
        if (*at == '"') at = end_of_string(at);
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!depth) break;
    }
    return at;
}

static const char *find_name(const char *code, const char *from, lc_text name) {
    for (const char *at = from; *at; at++)
        if (!strncmp(at, name.text, name.length) && (at == code || !is_in_name(at[-1])) && !is_in_name(at[name.length]))
            return at;
    return NULL;
}

/* The opening bracket of the next call of that function. */
static const char *find_call(const char *code, const char *from, const char *function) {
    lc_text name = {function, strlen(function)};
    for (const char *at = from; (at = find_name(code, at, name)); at++)
        if (at[name.length] == '(') return at + name.length;
    return NULL;
}

static bool holds(const char *from, const char *to, const char *part) {
    const char *found = strstr(from, part);
    return found && found < to;
}

char *lc_julia_code_in(lc_text line) {
    char *code = lc_format("%.*s", (int)line.length, line.text);
    for (const char *at = code; *at; at++) {
        if (*at == '"') at = end_of_string(at);
        if (*at != '#') continue;
        code[at - code] = '\0';
        break;
    }
    return code;
}

/* The next `=` that assigns, outside brackets. */
static const char *find_assignment(const char *code, const char *from) {
    for (const char *at = from; *at; at++) {
        if (*at == '"') at = end_of_string(at);
        if (*at == '(' || *at == '[') at = end_of_brackets(at);
        if (!*at) break;
        if (*at == '=' && at > code && !strchr("=!<>", at[-1]) && at[1] != '=' && at[1] != '>') return at;
    }
    return NULL;
}

lc_text lc_updated_variable(const char *code) {
    for (const char *sign = code; (sign = find_assignment(code, sign)); sign++) {
        bool is_compound = strchr("+-*/", sign[-1]);
        const char *end = sign - is_compound;
        if (end > code && end[-1] == '.') continue;
        while (end > code && end[-1] == ' ') end--;
        const char *start = end;
        while (start > code && (is_in_name(start[-1]) || start[-1] == '.')) start--;
        lc_text name = {start, (size_t)(end - start)};
        if (name.length && (is_compound || find_name(code, sign, name))) return name;
    }
    return (lc_text){"", 0};
}

bool lc_indexes_by_range(const char *code) {
    for (const char *open = code; (open = strchr(open, '[')); open++)
        if (open > code && (is_in_name(open[-1]) || strchr(")]", open[-1])) && holds(open, end_of_brackets(open), ":"))
            return true;
    return false;
}

lc_text lc_array_sliced_into_itself(const char *code) {
    const char *sign = find_assignment(code, code), *open = strchr(code, '['), *start = open;
    if (!sign || !open || open > sign || !holds(code, sign, ".")) return (lc_text){"", 0};
    while (start > code && is_in_name(start[-1])) start--;
    lc_text name = {start, (size_t)(open - start)};
    for (const char *use = sign; name.length && (use = find_name(code, use, name)); use++)
        if (use[name.length] == '[') return name;
    return (lc_text){"", 0};
}

bool lc_indexes_row(const char *code) {
    for (const char *open = code; (open = strchr(open, '[')); open++) {
        const char *comma = open + strcspn(open, ",:]");
        if (open > code && is_in_name(open[-1]) && *comma == ',' && comma[1 + strspn(comma + 1, " ")] == ':')
            return true;
    }
    return false;
}

bool lc_stores_result(const char *code) {
    if (find_call(code, code, "push!") || find_call(code, code, "pushfirst!") || find_call(code, code, "put!"))
        return true;
    const char *end = find_assignment(code, code);
    if (!end) return false;
    while (end > code && end[-1] == ' ') end--;
    const char *start = end;
    while (start > code && is_in_name(start[-1])) start--;
    if (start < end) return start > code && start[-1] == '.';
    /* An assignment to a slice copies the elements. */
    return end > code && end[-1] == ']' && !holds(code, end, ":");
}

/* Whether the expression from `start` to `end` is the whole element of a comprehension. */
static bool is_element(const char *code, const char *start, const char *end) {
    while (start > code && start[-1] == ' ') start--;
    return start > code && start[-1] == '[' && lc_starts_with(end, " for ");
}

/* Whether that expression is itself stored, or is the argument that a function such as `sort!` changes. */
static bool is_kept_or_changed(const char *code, const char *start, const char *end) {
    static const char *const storers[] = {"push!", "pushfirst!", "put!"};
    if (is_element(code, start, end)) return true;
    while (start > code && start[-1] == ' ') start--;
    end += strspn(end, " \r");
    if (start - code < 2) return false;
    if (start[-1] == '(') return start[-2] == '!' && *end && strchr(",;)", *end);
    if (start[-1] == '=') return !*end && lc_stores_result(code);
    for (size_t i = 0; i < LC_COUNT_OF(storers); i++) {
        const char *open = find_call(code, code, storers[i]);
        if (open && start[-1] == ',' && *end == ')' && end_of_brackets(open) == end) return true;
    }
    return false;
}

bool lc_needs_its_slices(const char *code) {
    bool has_slice = false;
    for (const char *open = code; (open = strchr(open, '[')); open++) {
        const char *start = open, *close = end_of_brackets(open);
        while (start > code && (is_in_name(start[-1]) || start[-1] == '.')) start--;
        bool is_index = start < open || (open > code && strchr(")]", open[-1]));
        if (!is_index || !holds(open, close, ":")) continue;
        if (!*close || !is_kept_or_changed(code, start, close + 1)) return false;
        has_slice = true;
    }
    return has_slice;
}

bool lc_collects_arrays(const char *code) {
    static const char *const makers[] = {"zeros", "ones", "fill", "similar", "copy", "collect"};
    for (size_t i = 0; i < LC_COUNT_OF(makers); i++) {
        const char *open = find_call(code, code, makers[i]), *close = open ? end_of_brackets(open) : "";
        if (*close && is_element(code, open - strlen(makers[i]), close + 1)) return true;
    }
    for (const char *open = code; (open = strchr(open, '[')); open++) {
        const char *close = end_of_brackets(open);
        if (*close && is_element(code, open, close + 1)) return true;
    }
    return strstr(code, " for ") && lc_needs_its_slices(code);
}

/* Empty unless the line starts with `name =`. */
static lc_text assigned_variable(const char *code) {
    lc_text name = {code + strspn(code, " \t"), 0};
    while (is_in_name(name.text[name.length])) name.length++;
    const char *sign = name.text + name.length + strspn(name.text + name.length, " ");
    return sign[0] == '=' && sign[1] != '=' ? name : (lc_text){"", 0};
}

/* Whether `test` holds for a use of the line's variable in the lines after it. It is given that line, and the use. */
static bool any_later_use(const char *code, const char *after, bool (*test)(const char *, const char *, const char *)) {
    lc_text name = assigned_variable(code);
    bool found = false;
    for (const char *end; name.length && *after && !found; after = end + (*end != 0)) {
        end = after + strcspn(after, "\n");
        char *line = lc_julia_code_in((lc_text){after, (size_t)(end - after)});
        for (const char *use = line; !found && (use = find_name(line, use, name)); use++)
            found = test(line, use, use + name.length);
        free(line);
    }
    return found;
}

/* As in `push!(all, x)`, `all[i] = x` or `table[x] = 1`. */
static bool keeps(const char *line, const char *use, const char *end) {
    if (use == line || !lc_stores_result(line)) return false;
    if (use[-1] == '[') return *end == ']' && find_assignment(line, line) > end;
    const char *before = use - 1;
    while (before > line && *before == ' ') before--;
    if (*before == '=') return !end[strspn(end, " \r")];
    return *before == ',' && *end == ')' && holds(line, use, "!(");
}

/* As in `x[i] = 0`, `x .*= 2` or `sort!(x)`. */
static bool changes(const char *line, const char *use, const char *end) {
    if (use - line >= 2 && use[-1] == '(' && use[-2] == '!') return true;
    const char *sign = find_assignment(line, line);
    return sign && sign > use && use == line + strspn(line, " \t") && (*end == '[' || holds(end, sign, "."));
}

bool lc_result_is_kept(const char *code, const char *after) {
    return any_later_use(code, after, keeps);
}

bool lc_result_is_changed(const char *code, const char *after) {
    return any_later_use(code, after, changes);
}

bool lc_makes_empty_array(const char *code) {
    return strstr(code, "[]") || strstr(code, ", 0)") || strstr(code, ",0)") || strstr(code, "(0)") ||
           strstr(code, "}()");
}

bool lc_has_several_operators(const char *code) {
    int count = 0;
    for (const char *at = code; *at; at++) {
        if (*at == '[') at = end_of_brackets(at);
        if (!*at) break;
        bool is_coefficient = isdigit((unsigned char)at[0]) && isalpha((unsigned char)at[1]) && at[1] != 'e' &&
                              (at == code || !is_in_name(at[-1]));
        count += is_coefficient || (strchr("+-*/", at[0]) && at[1] != '>');
    }
    return count > 1;
}

static bool has_dotted_operation(const char *from, const char *to) {
    for (const char *at = from; at < to; at++)
        if (at[0] == '.' && at[1] && strchr("(+-*/^<>=!&|", at[1])) return true;
    return false;
}

const char *lc_reduction_of_new_array(const char *code) {
    static const char *const reductions[] = {"sum", "prod", "maximum", "minimum", "any", "all", "count"};
    for (size_t i = 0; i < LC_COUNT_OF(reductions); i++) {
        const char *open = find_call(code, code, reductions[i]), *close = open ? end_of_brackets(open) : NULL;
        if (!open || holds(open, close, "dims")) continue;
        bool is_comprehension = open[1] == '[' && holds(open, close, " for ");
        if (is_comprehension || (has_dotted_operation(open, close) && !holds(open, close, " for ")))
            return reductions[i];
    }
    return NULL;
}

/* The opening quote of the next plain string that interpolates. */
static const char *find_interpolation(const char *from, const char *to) {
    for (const char *at = from; at < to; at++) {
        if (*at != '"') continue;
        if (holds(at, end_of_string(at), "$") && !is_in_name(at[-1])) return at;
        at = end_of_string(at);
    }
    return NULL;
}

bool lc_prints_interpolation(const char *code) {
    static const char *const printers[] = {"print", "println", "write"};
    for (size_t i = 0; i < LC_COUNT_OF(printers); i++) {
        const char *open = find_call(code, code, printers[i]);
        if (open && find_interpolation(open, end_of_brackets(open))) return true;
    }
    return false;
}

bool lc_passes_message(const char *code) {
    enum { FEWEST_SPACES = 3 };
    const char *comma = strchr(code, ','), *quote = comma ? find_interpolation(comma, strchr(comma, '\0')) : NULL;
    if (!quote || lc_stores_result(code) || lc_prints_interpolation(code)) return false;
    int spaces = 0;
    const char *end = end_of_string(quote);
    for (const char *at = quote; at < end; at++) spaces += at[0] == ' ' && islower((unsigned char)at[1]);
    return spaces >= FEWEST_SPACES && (end[1] == ')' || end[1] == ',');
}

bool lc_squares_abs(const char *code) {
    for (const char *open = code; (open = find_call(code, open, "abs"));) {
        const char *after = end_of_brackets(open);
        if (*after) after += 1 + strspn(after + 1, " ");
        if (*after != '^') continue;
        after += 1 + strspn(after + 1, " ");
        if (after[0] == '2' && !isdigit((unsigned char)after[1]) && after[1] != '.') return true;
    }
    return false;
}

const char *lc_integer_division_for(const char *code) {
    static const char *const pairs[][2] = {{"trunc", "div"}, {"floor", "fld"}, {"ceil", "cld"}};
    for (size_t i = 0; i < LC_COUNT_OF(pairs); i++) {
        const char *open = find_call(code, code, pairs[i][0]), *close = open ? end_of_brackets(open) : NULL;
        const char *slash = open ? strchr(open, '/') : NULL;
        /* With more arithmetic in the brackets, it is not the ratio that is rounded. */
        if (slash && slash < close && open + strcspn(open, "+-") >= close &&
            slash + 1 + strcspn(slash + 1, "*/") >= close)
            return pairs[i][1];
    }
    return NULL;
}
