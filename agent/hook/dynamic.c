#include "agent/hook/dynamic.h"

#include "agent/support/probe.h"

enum { HIDDEN_VERSION = 0x8000 };

lc_dynamic lc_dynamic_read(uint64_t bias, const Elf64_Dyn *section) {
    lc_dynamic dynamic = {.bias = bias};
    size_t relative_count = 0;
    for (const Elf64_Dyn *entry = section; entry->d_tag != DT_NULL; entry++) {
        uint64_t value = entry->d_un.d_val;
        /* The loader adds the bias to these in place, unless the section is read-only. */
        void *pointer = lc_pointer_to(value < bias ? value + bias : value);
        switch (entry->d_tag) {
        case DT_SYMTAB: dynamic.symbols = pointer; break;
        case DT_STRTAB: dynamic.names = pointer; break;
        case DT_GNU_HASH: dynamic.gnu_hash = pointer; break;
        case DT_HASH: dynamic.older_hash = pointer; break;
        case DT_VERSYM: dynamic.versions = pointer; break;
        case DT_JMPREL: dynamic.calls.items = pointer; break;
        case DT_PLTRELSZ: dynamic.calls.count = value / sizeof(Elf64_Rela); break;
        case DT_RELA: dynamic.data.items = pointer; break;
        case DT_RELASZ: dynamic.data.count = value / sizeof(Elf64_Rela); break;
        case DT_RELACOUNT: relative_count = value; break;
        default: break;
        }
    }
    if (dynamic.data.items && relative_count <= dynamic.data.count)
        dynamic.data = (lc_relocations){dynamic.data.items + relative_count, dynamic.data.count - relative_count};
    return dynamic;
}

/* Without strcmp, which may be a sanitizer's that has yet to start (agent/hook/interceptors.h). */
static bool defines(const lc_dynamic *dynamic, const Elf64_Sym *symbol, const char *name) {
    const char *own = dynamic->names + symbol->st_name;
    while (*own && *own == *name) own++, name++;
    return symbol->st_shndx != SHN_UNDEF && *own == *name;
}

static Elf64_Sym *next_by_older_hash(const lc_dynamic *dynamic, const char *name, const Elf64_Sym *previous) {
    const uint32_t *table = dynamic->older_hash, *buckets = table + 2, *chain = buckets + table[0];
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    for (uint32_t index = previous ? chain[previous - dynamic->symbols] : buckets[hash % table[0]]; index;
         index = chain[index])
        if (defines(dynamic, &dynamic->symbols[index], name)) return &dynamic->symbols[index];
    return NULL;
}

Elf64_Sym *lc_dynamic_next_definition(const lc_dynamic *dynamic, const char *name, const Elf64_Sym *previous) {
    const uint32_t *table = dynamic->gnu_hash;
    if (!dynamic->symbols || !dynamic->names) return NULL;
    if (!table && dynamic->older_hash && dynamic->older_hash[0]) return next_by_older_hash(dynamic, name, previous);
    if (!table || !table[0]) return NULL;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++) hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = table[0], first_hashed = table[1], bloom_words = table[2];
    const uint32_t *buckets = table + 4 + 2 * (size_t)bloom_words, *chain = buckets + bucket_count;
    uint32_t index = buckets[hash % bucket_count];
    if (!index || index < first_hashed) return NULL;
    for (;; index++) {
        Elf64_Sym *symbol = &dynamic->symbols[index];
        uint32_t link = chain[index - first_hashed];
        if ((link | 1) == (hash | 1) && (!previous || symbol > previous) && defines(dynamic, symbol, name))
            return symbol;
        if (link & 1) return NULL;
    }
}

uint64_t lc_dynamic_address_of(const lc_dynamic *dynamic, const char *name) {
    for (const Elf64_Sym *symbol = NULL; (symbol = lc_dynamic_next_definition(dynamic, name, symbol));)
        if (!dynamic->versions || !(dynamic->versions[symbol - dynamic->symbols] & HIDDEN_VERSION))
            return dynamic->bias + symbol->st_value;
    return 0;
}
