/* Puts the built page in the executable, as the terminated text lc_page_text. */
#ifdef PAGE
#define CONTENTS ".incbin \"" PAGE "\"\n"
#else
#define CONTENTS ""
#endif

__asm__(".pushsection .rodata\n"
        ".globl lc_page_text\n"
        "lc_page_text:\n" CONTENTS ".byte 0\n"
        ".popsection");
