/* Instructions as text, in Intel's syntax. */
#include <Zydis/Zydis.h>
#include <stdio.h>
#include <string.h>

#include "machine/instruction.h"

#define LOWEST_DATA INT64_C(0x400000)
#define END_OF_USER_SPACE (INT64_C(1) << 47)

/* Zydis formats only numbers, so a hidden one is first replaced by this. */
#define STAND_IN INT64_C(0x7ADD7E55)
#define STAND_IN_TEXT "0x7add7e55"
#define HIDDEN_TEXT "<constant>"
_Static_assert(sizeof STAND_IN_TEXT == sizeof HIDDEN_TEXT, "one is written over the other");

/* Round numbers and masks, such as 0x1000000 and 0xffffffff, are sizes. */
static bool may_be_address(int64_t value) {
    return value >= LOWEST_DATA && value < END_OF_USER_SPACE && value & (value - 1) && value & (value + 1);
}

static void hide_addresses(ZydisDecodedOperand *operands, size_t count) {
    for (ZydisDecodedOperand *operand = operands; operand < operands + count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && may_be_address(operand->mem.disp.value))
            operand->mem.disp.value = STAND_IN;
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative &&
            may_be_address(operand->imm.value.s))
            operand->imm.value.s = STAND_IN;
    }
}

bool lc_format_instruction(const uint8_t *bytes, size_t length, uint64_t address, bool hides_addresses,
                           char text[LC_LONGEST_ASSEMBLY]) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, length, &decoded, operands))) return false;
    if (hides_addresses) hide_addresses(operands, decoded.operand_count);

    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
    if (!ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded, operands, decoded.operand_count_visible,
                                                      text, LC_LONGEST_ASSEMBLY, address, NULL)))
        return false;
    for (char *at = text; hides_addresses && (at = strstr(at, STAND_IN_TEXT));)
        memcpy(at, HIDDEN_TEXT, sizeof HIDDEN_TEXT - 1);
    return true;
}
