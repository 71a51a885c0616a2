/* The library that ITT and NVTX load (agent/zones/marks/marks.h). Each function is one jump, so it leaves no frame. */
__asm__(".macro entry prefix, name\n"
        ".globl \\prefix\\name\n .type \\prefix\\name, @function\n"
        "\\prefix\\name: jmp linecost_marks_\\name@PLT\n .size \\prefix\\name, . - \\prefix\\name\n"
        ".endm\n"
        ".text\n"
        ".irp name, InitializeInjectionNvtx2, Initialize, NotifyEvent\n entry , \\name\n .endr\n"
        ".irp name, api_version, pause, resume, detach, thread_set_name, domain_create, string_handle_create,"
        " task_begin, task_end, task_begin_overlapped, task_end_overlapped, frame_begin_v3, frame_end_v3, marker,"
        " metadata_add, metadata_str_add, event_create, event_start, event_end, counter_create, counter_create_typed,"
        " counter_create_v3, counter_set_value, counter_set_value_v3, counter_inc, counter_dec, counter_inc_delta,"
        " counter_dec_delta\n entry __itt_, \\name\n .endr\n");
