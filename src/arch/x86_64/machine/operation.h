/* What an x86-64 instruction computes, in the terms of machine/instruction.h. */
#ifndef LC_ARCH_X86_64_MACHINE_OPERATION_H
#define LC_ARCH_X86_64_MACHINE_OPERATION_H

#include <Zydis/Zydis.h>

#include "machine/instruction.h"

/* The bit of the register that holds this one, as rax holds al; or 0 if it is neither general nor a vector. */
lc_register_set lc_register_bit(ZydisRegister part);

/* Vector instructions come in hundreds of variants, whose names share stems. */
bool lc_mnemonic_has(const ZydisDecodedInstruction *decoded, const char *stem);

/* For an instruction that has its flow, its registers and its memory operand. */
void lc_describe_operation(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                           lc_machine_instruction *instruction);

#endif
