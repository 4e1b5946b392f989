/* Made by `./dev layout` from tools/layout/fields.c. Do not edit. */
#include "runtime/python/layout_table.h"

/* clang-format off */
const struct layout_column layout_columns[] = {
  {10, false},
  {11, false},
  {12, false},
  {13, false},
  {13, true},
  {14, false},
  {14, true},
  {15, false},
  {15, true},
  {0},
};

const struct layout_row layout_rows[] = {
  /*                                     3.10  3.11  3.12  3.13 3.13t  3.14 3.14t  3.15 3.15t */
  VALUE(asyncio.has_task_lists,             0,    0,    0,    0,    0,    1,    1,    1,    1),
  VALUE(asyncio.running_task_before_list,    0,    0,    0,    0,    0,    8,    8,   16,   16),
  VALUE(bytes.data,                        32,   32,   32,   32,   48,   32,   48,   32,   48),
  VALUE(c_function.self,                   24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(cell.content,                      16,   16,   16,   16,   32,   16,   32,   16,   32),
  VALUE(chunk.capacity,                     0,    8,    8,    8,    8,    8,    8,    8,    8),
  VALUE(chunk.size,                         0,   32,   32,   32,   32,   32,   32,   32,   32),
  PUBLISHED(code.bytecode_copies,           0,    0,    0,    0,    0,    0,  392,    0,  456),
  VALUE(code.bytecode_object,              48,    0,    0,    0,    0,    0,    0,    0,    0),
  VALUE(code.cell_names,                   88,    0,    0,    0,    0,    0,    0,    0,    0),
  VALUE(code.executors,                     0,    0,    0,    0,    0,   16,    0,   16,    0),
  PUBLISHED(code.executors,                 0,    0,    0,    0,    0,  344,    0,  408,    0),
  VALUE(code.file,                        104,  112,  112,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.file,                      0,    0,    0,  280,  280,  320,  320,  384,  384),
  VALUE(code.first_line,                   40,   72,   68,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.first_line,                0,    0,    0,  312,  312,  352,  352,  416,  416),
  VALUE(code.first_traceable,               0,  168,  176,  -16,  -16,  -16,  -24,  -16,  -24),
  PUBLISHED(code.first_traceable,           0,    0,    0,  344,  344,  384,  384,  448,  448),
  VALUE(code.flags,                        36,   48,   48,   -4,   -4,   -4,   -4,   -4,   -4),
  PUBLISHED(code.flags,                     0,    0,    0,  320,  320,  360,  360,  424,  424),
  VALUE(code.free_names,                   80,    0,    0,    0,    0,    0,    0,    0,    0),
  VALUE(code.line_table,                  120,  136,  136,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.line_table,                0,    0,    0,  304,  304,  344,  344,  408,  408),
  VALUE(code.local_names,                  72,   96,   96,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.local_names,               0,    0,    0,  328,  328,  368,  368,  432,  432),
  VALUE(code.name,                        112,  120,  120,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.name,                      0,    0,    0,  288,  288,  328,  328,  392,  392),
  VALUE(code.qualified_name,                0,  128,  128,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.qualified_name,            0,    0,    0,  296,  296,  336,  336,  400,  400),
  VALUE(code.size,                        176,  184,  192,    0,    0,    0,    0,    0,    0),
  PUBLISHED(code.size,                      0,    0,    0,  344,  344,  384,  384,  448,  448),
  VALUE(context.root,                      16,   16,   16,   16,   32,   16,   32,   16,   32),
  VALUE(context.variables,                 24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(dictionary.first_value,             0,    0,    0,    8,    8,    8,    8,    8,    8),
  VALUE(dictionary.keys,                   32,   32,   32,   32,   48,   32,   48,   32,   48),
  VALUE(dictionary.values,                 40,   40,   40,   40,   56,   40,   56,   40,   56),
  VALUE(executor.code,                      0,    0,    0,    0,    0,   88,    0,   64,    0),
  VALUE(executor.index,                     0,    0,    0,    0,    0,   36,    0,   40,    0),
  VALUE(executor.machine_code,              0,    0,    0,    0,    0,  112,    0,   88,    0),
  VALUE(executor.machine_code_size,         0,    0,    0,    0,    0,  104,    0,   80,    0),
  VALUE(executor.replaced,                  0,    0,    0,    0,    0,   32,    0,   32,    0),
  VALUE(frame.awaited_depth,                1,    1,    1,    1,    1,    1,    1,    2,    2),
  VALUE(frame.code,                        32,   32,    0,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.code,                     0,    0,    0,  240,  240,  264,  264,  328,  328),
  VALUE(frame.globals,                     48,    8,   24,  -32,  -32,  -32,  -32,  -32,  -32),
  PUBLISHED(frame.globals,                  0,    0,    0,  248,  248,  272,  272,  336,  336),
  VALUE(frame.instruction,                 96,   56,   56,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.instruction,              0,    0,    0,  248,  248,  272,  272,  336,  336),
  VALUE(frame.is_entry,                     0,   68,    0,    0,    0,    0,    0,    0,    0),
  VALUE(frame.locals,                     352,   72,   72,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.locals,                   0,    0,    0,  256,  256,  280,  280,  344,  344),
  VALUE(frame.owner,                        0,   69,   70,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.owner,                    0,    0,    0,  264,  264,  288,  288,  352,  352),
  VALUE(frame.previous,                    24,   48,    8,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.previous,                 0,    0,    0,  232,  232,  256,  256,  320,  320),
  VALUE(frame.size,                       112,   72,   72,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.size,                     0,    0,    0,  256,  256,  280,  280,  344,  344),
  VALUE(frame.stack_depth,                 80,   64,   64,    8,    8,    0,    0,    0,    0),
  PUBLISHED(frame.stack_depth,              0,    0,    0,  248,  248,    0,    0,    0,    0),
  VALUE(frame.stack_pointer,               64,    0,    0,    0,    0,    0,    0,    0,    0),
  PUBLISHED(frame.stack_pointer,            0,    0,    0,    0,    0,  296,  296,  360,  360),
  VALUE(frame.state,                      108,    0,    0,    0,    0,    0,    0,    0,    0),
  VALUE(frozen.is_package,                  0,   20,   20,   20,   20,   20,   20,   20,   20),
  VALUE(frozen.size,                       24,   32,   32,   24,   24,   24,   24,   24,   24),
  VALUE(function.closure,                  72,   72,   72,   72,   88,   72,   88,   72,   88),
  VALUE(function.code,                     48,   48,   48,   48,   64,   48,   64,   48,   64),
  VALUE(generator.delegating,             255,  255,  255,  255,  255,  255,  255,    2,    2),
  VALUE(generator.executing,                0,    0,    0,    0,    0,    0,    0,    4,    4),
  VALUE(generator.frame,                   16,   80,   72,   72,   88,    0,    0,    0,    0),
  PUBLISHED(generator.frame,                0,    0,    0,    0,    0,  680,  680,  808,  808),
  VALUE(generator.state,                    0,   75,   67,   67,   83,    0,    0,    0,    0),
  PUBLISHED(generator.state,                0,    0,    0,    0,    0,  688,  688,  816,  816),
  VALUE(generator.suspended,              255,  255,  255,  254,  254,  254,  254,    1,    1),
  VALUE(instance.dictionary_before,         0,   24,   24,   24,    8,   24,    8,   24,    8),
  VALUE(instance.values_before,             0,   32,   24,    0,    0,    0,    0,    0,    0),
  VALUE(integer.digits,                    24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(integer.one_digit_tag,              1,    1,    8,    8,    8,    8,    8,    8,    8),
  VALUE(integer.tag,                       16,   16,   16,   16,   32,   16,   32,   16,   32),
  VALUE(interpreter.first_generation,     712,  744,  208,    0,    0,    0,    0,    0,    0),
  VALUE(interpreter.generations,          640,  672,  136,    0,    0,    0,    0,    0,    0),
  VALUE(interpreter.gil,                    0,    0,  384,    0,    0,    0,    0,    0,    0),
  PUBLISHED(interpreter.gil,                0,    0,    0,  112,  112,  120,  120,  120,  120),
  VALUE(interpreter.is_collecting,        816,  848,  312,    0,    0,    0,    0,    0,    0),
  PUBLISHED(interpreter.is_collecting,      0,    0,    0,  576,  576,  656,  656,  760,  760),
  PUBLISHED(interpreter.is_collecting,      0,    0,    0,   80,   80,   88,   88,   88,   88),
  PUBLISHED(interpreter.next,               0,    0,    0,   64,   64,   64,   64,   64,   64),
  VALUE(interpreter.threads,                8,   16,   72,    0,    0,    0,    0,    0,    0),
  PUBLISHED(interpreter.threads,            0,    0,    0,   72,   72,   72,   72,   72,   72),
  VALUE(keys.entry_count,                  32,   24,   24,   24,   24,   24,   24,   24,   24),
  VALUE(keys.indices,                      40,   32,   32,   32,   32,   32,   32,   32,   32),
  VALUE(keys.kind,                          0,   10,   10,   10,   10,   10,   10,   10,   10),
  VALUE(keys.log2_size,                     0,    8,    8,    8,    8,    8,    8,    8,    8),
  VALUE(keys.size,                          8,    0,    0,    0,    0,    0,    0,    0,    0),
  VALUE(link.frame,                         0,    8,    0,    0,    0,    0,    0,    0,    0),
  VALUE(link.previous,                      8,   16,    8,    0,    0,    0,    0,    0,    0),
  VALUE(list.items,                        24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(member.definition,                 40,   40,   40,   40,   56,   40,   56,   40,   56),
  VALUE(method.self,                       24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(module.exec_slot,                   2,    2,    2,    2,    2,    2,    2,   85,   85),
  VALUE(module.gil_slot,                    0,    0,    0,    4,    4,    4,    4,   87,   87),
  VALUE(object.item_count,                 16,   16,   16,   16,   32,   16,   32,   16,   32),
  VALUE(object.size,                       16,   16,   16,   16,   32,   16,   32,   16,   32),
  VALUE(object.type,                        8,    8,    8,    8,   24,    8,   24,    8,   24),
  VALUE(runtime.gil,                      352,  360,    0,    0,    0,    0,    0,    0,    0),
  VALUE(runtime.has_thread_key,             1,    1,    1,    1,    1,    1,    1,    0,    0),
  VALUE(runtime.holds_main_interpreter,     0,    1,    1,    1,    1,    1,    1,    1,    1),
  VALUE(runtime.raw_allocator,              0,    0,   96,  704,  704,  880,  880, 1008, 1008),
  VALUE(set.mask,                          32,   32,   32,   32,   48,   32,   48,   32,   48),
  VALUE(set.table,                         40,   40,   40,   40,   56,   40,   56,   40,   56),
  VALUE(set.used,                          24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(string.ascii_size,                 48,   48,   40,   40,   56,   40,   56,   40,   56),
  VALUE(string.compact_size,               72,   72,   56,   56,   72,   56,   72,   56,   72),
  VALUE(string.data,                       72,   72,   56,   56,   72,   56,   72,   56,   72),
  VALUE(string.length,                     16,   16,   16,   16,   32,   16,   32,   16,   32),
  VALUE(thread.attachment,                  0,    0,    0,  -32,  -32,  -28,  -28,  -24,  -24),
  PUBLISHED(thread.attachment,              0,    0,    0,  184,  184,  208,  208,  208,  208),
  PUBLISHED(thread.base_frame,              0,    0,    0,    0,    0,    0,    0,  216,  216),
  PUBLISHED(thread.chunk,                   0,    0,    0,  208,  208,  232,  232,  256,  256),
  PUBLISHED(thread.chunk_limit,             0,    0,    0,  208,  208,  232,  232,  256,  256),
  PUBLISHED(thread.chunk_top,               0,    0,    0,  208,  208,  232,  232,  256,  256),
  PUBLISHED(thread.context,                 0,    0,    0,  208,  208,  232,  232,  256,  256),
  VALUE(thread.executor,                    0,    0,    0,    0,    0,   40,    0,   48,    0),
  PUBLISHED(thread.executor,                0,    0,    0,    0,    0,  232,    0,  256,    0),
  VALUE(thread.frame,                      24,    0,    0,    0,    0,    0,    0,    0,    0),
  PUBLISHED(thread.frame,                   0,    0,    0,  184,  184,  208,  208,  208,  208),
  VALUE(thread.handle,                    176,  152,  136,    0,    0,    0,    0,    0,    0),
  PUBLISHED(thread.handle,                  0,    0,    0,  192,  192,  216,  216,  240,  240),
  PUBLISHED(thread.id,                      0,    0,    0,  208,  208,  232,  232,  256,  256),
  VALUE(thread.interpreter,                16,   16,   16,    0,    0,    0,    0,    0,    0),
  PUBLISHED(thread.interpreter,             0,    0,    0,  176,  176,  200,  200,  200,  200),
  VALUE(thread.is_active_bit,               0,    0,  196,  260,  260,  260,  260,  260,  260),
  VALUE(thread.link,                       48,   56,   56,    0,    0,    0,    0,    0,    0),
  VALUE(thread.next,                        8,    8,    8,    0,    0,    0,    0,    0,    0),
  PUBLISHED(thread.next,                    0,    0,    0,  168,  168,  192,  192,  192,  192),
  PUBLISHED(thread.previous,                0,    0,    0,  160,  160,  184,  184,  184,  184),
  VALUE(tuple.items,                       24,   24,   24,   24,   40,   32,   48,   32,   48),
  VALUE(type.base,                        256,  256,  256,  256,  272,  256,  272,  256,  272),
  VALUE(type.basic_size,                   32,   32,   32,   32,   48,   32,   48,   32,   48),
  VALUE(type.constructor,                 312,  312,  312,  312,  328,  312,  328,  312,  328),
  VALUE(type.destructor,                   48,   48,   48,   48,   64,   48,   64,   48,   64),
  VALUE(type.dictionary,                  264,  264,  264,  264,  280,  264,  280,  264,  280),
  VALUE(type.dictionary_offset,           288,  288,  288,  288,  304,  288,  304,  288,  304),
  VALUE(type.flags,                       168,  168,  168,  168,  184,  168,  184,  168,  184),
  VALUE(type.item_size,                    40,   40,   40,   40,   56,   40,   56,   40,   56),
  VALUE(type.mro,                         344,  344,  344,  344,  360,  344,  360,  344,  360),
  VALUE(type.name,                         24,   24,   24,   24,   40,   24,   40,   24,   40),
  VALUE(type.shared_keys,                 872,  872,  880,  880,  896,  880,  896,  888,  904),
  VALUE(weak_reference.object,             16,   16,   16,   16,   32,   16,   32,   16,   32),
  OPCODE(CALLS_ANY,                         0,  171,  171,   53,   53,   52,   52,   50,   50), /* CALL */
  OPCODE(CALLS_ANY,                         0,   22,    0,    0,    0,    0,    0,    0,    0), /* CALL_ADAPTIVE */
  OPCODE(CALLS_ANY,                         0,    0,    0,    0,    0,    0,    0,  151,  151), /* CALL_EX_NON_PY_GENERAL */
  OPCODE(CALLS_ANY,                       131,    0,    0,    0,    0,    0,    0,    0,    0), /* CALL_FUNCTION */
  OPCODE(CALLS_ANY,                       142,  142,  142,   54,   54,    4,    4,    4,    4), /* CALL_FUNCTION_EX */
  OPCODE(CALLS_ANY,                       141,    0,    0,    0,    0,    0,    0,    0,    0), /* CALL_FUNCTION_KW */
  OPCODE(CALLS_ANY,                         0,    0,    0,   57,   57,   55,   55,   53,   53), /* CALL_KW */
  OPCODE(CALLS_ANY,                         0,    0,    0,    0,    0,  152,  152,  155,  155), /* CALL_KW_NON_PY */
  OPCODE(CALLS_ANY,                       161,    0,    0,    0,    0,    0,    0,    0,    0), /* CALL_METHOD */
  OPCODE(CALLS_ANY,                         0,    0,    0,  176,  176,  160,  160,  163,  163), /* CALL_NON_PY_GENERAL */
  OPCODE(CALLS_ANY,                       108,  108,  108,   75,   75,   73,   73,   72,   72), /* IMPORT_NAME */
  OPCODE(CALLS_ANY,                         0,    0,  241,  244,  244,  250,  250,  249,  249), /* INSTRUMENTED_CALL */
  OPCODE(CALLS_ANY,                         0,    0,  244,  246,  246,  252,  252,  251,  251), /* INSTRUMENTED_CALL_FUNCTION_EX */
  OPCODE(CALLS_ANY,                         0,    0,    0,  245,  245,  251,  251,  250,  250), /* INSTRUMENTED_CALL_KW */
  OPCODE(CALLS_C,                           0,    0,   29,  165,  165,  146,  146,  147,  147), /* CALL_BUILTIN_CLASS */
  OPCODE(CALLS_C,                           0,    0,    0,  166,  166,  147,  147,  148,  148), /* CALL_BUILTIN_FAST */
  OPCODE(CALLS_C,                           0,    0,   34,  167,  167,  148,  148,  149,  149), /* CALL_BUILTIN_FAST_WITH_KEYWORDS */
  OPCODE(CALLS_C,                           0,    0,    0,  168,  168,  149,  149,  150,  150), /* CALL_BUILTIN_O */
  OPCODE(CALLS_C,                           0,    0,    0,  172,  172,  156,  156,  159,  159), /* CALL_METHOD_DESCRIPTOR_FAST */
  OPCODE(CALLS_C,                           0,    0,   38,  173,  173,  157,  157,  160,  160), /* CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS */
  OPCODE(CALLS_C,                           0,    0,    0,  174,  174,  158,  158,  161,  161), /* CALL_METHOD_DESCRIPTOR_NOARGS */
  OPCODE(CALLS_C,                           0,    0,    0,  175,  175,  159,  159,  162,  162), /* CALL_METHOD_DESCRIPTOR_O */
  OPCODE(CALLS_C,                           0,    0,   39,    0,    0,    0,    0,    0,    0), /* CALL_NO_KW_BUILTIN_FAST */
  OPCODE(CALLS_C,                           0,    0,   40,    0,    0,    0,    0,    0,    0), /* CALL_NO_KW_BUILTIN_O */
  OPCODE(CALLS_C,                           0,    0,   44,    0,    0,    0,    0,    0,    0), /* CALL_NO_KW_METHOD_DESCRIPTOR_FAST */
  OPCODE(CALLS_C,                           0,    0,   45,    0,    0,    0,    0,    0,    0), /* CALL_NO_KW_METHOD_DESCRIPTOR_NOARGS */
  OPCODE(CALLS_C,                           0,    0,   46,    0,    0,    0,    0,    0,    0), /* CALL_NO_KW_METHOD_DESCRIPTOR_O */
  OPCODE(CALLS_C,                           0,   66,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_BUILTIN_CLASS */
  OPCODE(CALLS_C,                           0,   67,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_BUILTIN_FAST_WITH_KEYWORDS */
  OPCODE(CALLS_C,                           0,   72,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS */
  OPCODE(CALLS_C,                           0,   73,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_NO_KW_BUILTIN_FAST */
  OPCODE(CALLS_C,                           0,   76,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_NO_KW_BUILTIN_O */
  OPCODE(CALLS_C,                           0,   80,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_NO_KW_METHOD_DESCRIPTOR_FAST */
  OPCODE(CALLS_C,                           0,   81,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_NO_KW_METHOD_DESCRIPTOR_NOARGS */
  OPCODE(CALLS_C,                           0,  113,    0,    0,    0,    0,    0,    0,    0), /* PRECALL_NO_KW_METHOD_DESCRIPTOR_O */
  OPCODE(EXTENDS_ARGUMENT,                  0,    0,    0,    0,    0,   69,    0,   67,    0), /* EXTENDED_ARG */
  OPCODE(JUMPS_BACK,                        0,    0,    0,    0,    0,   75,    0,   74,    0), /* JUMP_BACKWARD */
  OPCODE(JUMPS_BACK,                        0,    0,    0,    0,    0,  175,    0,  181,    0), /* JUMP_BACKWARD_JIT */
#if defined(_WIN64)
  VALUE(config.argument_count,            104,  120,  120,  120,  120,  128,  128,  128,  128),
  VALUE(config.executable,                304,  336,  336,  344,  344,  360,  368,  360,  368),
  VALUE(config.program_name,              248,  272,  272,  280,  280,  296,  304,  296,  304),
  VALUE(config.run_command,               360,  392,  392,  400,  400,  416,  424,  416,  424),
  VALUE(config.run_filename,              376,  408,  408,  416,  416,  432,  440,  432,  440),
  VALUE(config.run_module,                368,  400,  400,  408,  408,  424,  432,  424,  432),
  VALUE(gil.holder,                         8,    8,    8,    8,    8,    8,    8,    8,    8),
  VALUE(gil.is_locked,                     16,   16,   16,   16,   16,   16,   16,   16,   16),
  VALUE(gil.semaphore,                     24,   24,   24,    0,    0,    0,    0,    0,    0),
  VALUE(gil.size,                         136,  136,  136,   56,   56,   56,   56,   56,   56),
  VALUE(gil.switch_semaphore,              80,   80,   80,    0,    0,    0,    0,    0,    0),
  VALUE(runtime.audit_hooks,              584,  592, 2248, 9616, 9616, 9808, 9808, 9920, 9920),
  VALUE(string.is_ascii_bit,              262,  262,  262,  262,  390,  262,  420,  262,  420),
  VALUE(string.is_compact_bit,            261,  261,  261,  261,  389,  261,  419,  261,  419),
  VALUE(string.width_bit,                 258,  258,  258,  258,  386,  258,  416,  258,  416),
  VALUE(thread.chunk,                       0,  288,  224,    0,    0,    0,    0,    0,    0),
  VALUE(thread.chunk_limit,                 0,  304,  240,   16,   16,   16,   16,   16,   16),
  VALUE(thread.chunk_top,                   0,  296,  232,    8,    8,    8,    8,    8,    8),
  VALUE(thread.context,                   232,  216,  200,  -24,  -24,  -24,  -24,  -24,  -24),
  VALUE(thread.id,                        248,  232,  216,   -8,   -8,   -8,   -8,   -8,   -8),
  VALUE(thread.last_link,                 256,  328,    0,    0,    0,    0,    0,    0,    0),
#elif defined(__x86_64__)
  VALUE(config.argument_count,            104,  120,  128,  128,  128,  128,  128,  128,  128),
  VALUE(config.executable,                296,  328,  336,  344,  344,  352,  360,  352,  360),
  VALUE(config.program_name,              240,  264,  272,  280,  280,  288,  296,  288,  296),
  VALUE(config.run_command,               352,  384,  392,  400,  400,  408,  416,  408,  416),
  VALUE(config.run_filename,              368,  400,  408,  416,  416,  424,  432,  424,  432),
  VALUE(config.run_module,                360,  392,  400,  408,  408,  416,  424,  416,  424),
  VALUE(gil.holder,                         8,    8,    8,    8,   16,    8,   16,    8,   16),
  VALUE(gil.is_locked,                     16,   16,   16,   16,   24,   16,   24,   16,   24),
  VALUE(gil.size,                         208,  208,  208,  208,  216,  208,  216,  208,  216),
  VALUE(runtime.audit_hooks,              648,  656, 3064,10448,10448,10640,10640,10760,10760),
  VALUE(string.is_ascii_bit,              262,  262,  262,  262,  390,  262,  396,  262,  396),
  VALUE(string.is_compact_bit,            261,  261,  261,  261,  389,  261,  395,  261,  395),
  VALUE(string.width_bit,                 258,  258,  258,  258,  386,  258,  392,  258,  392),
  VALUE(thread.chunk,                       0,  296,  232,    0,    0,    0,    0,    0,    0),
  VALUE(thread.chunk_limit,                 0,  312,  248,   16,   16,   16,   16,   16,   16),
  VALUE(thread.chunk_top,                   0,  304,  240,    8,    8,    8,    8,    8,    8),
  VALUE(thread.context,                   240,  224,  208,  -24,  -24,  -24,  -24,  -24,  -24),
  VALUE(thread.id,                        256,  240,  224,   -8,   -8,   -8,   -8,   -8,   -8),
  VALUE(thread.last_link,                 264,  336,    0,    0,    0,    0,    0,    0,    0),
#elif defined(__aarch64__)
  VALUE(config.argument_count,            104,  120,  128,  128,  128,  128,  128,  128,  128),
  VALUE(config.executable,                296,  328,  336,  344,  344,  352,  360,  352,  360),
  VALUE(config.program_name,              240,  264,  272,  280,  280,  288,  296,  288,  296),
  VALUE(config.run_command,               352,  384,  392,  400,  400,  408,  416,  408,  416),
  VALUE(config.run_filename,              368,  400,  408,  416,  416,  424,  432,  424,  432),
  VALUE(config.run_module,                360,  392,  400,  408,  408,  416,  424,  416,  424),
  VALUE(gil.holder,                         8,    8,    8,    8,   16,    8,   16,    8,   16),
  VALUE(gil.is_locked,                     16,   16,   16,   16,   24,   16,   24,   16,   24),
  VALUE(gil.size,                         224,  224,  224,  224,  232,  224,  232,  224,  232),
  VALUE(runtime.audit_hooks,              664,  672, 3064,10448,10448,10640,10640,10760,10760),
  VALUE(string.is_ascii_bit,              262,  262,  262,  262,  390,  262,  396,  262,  396),
  VALUE(string.is_compact_bit,            261,  261,  261,  261,  389,  261,  395,  261,  395),
  VALUE(string.width_bit,                 258,  258,  258,  258,  386,  258,  392,  258,  392),
  VALUE(thread.chunk,                       0,  296,  232,    0,    0,    0,    0,    0,    0),
  VALUE(thread.chunk_limit,                 0,  312,  248,   16,   16,   16,   16,   16,   16),
  VALUE(thread.chunk_top,                   0,  304,  240,    8,    8,    8,    8,    8,    8),
  VALUE(thread.context,                   240,  224,  208,  -24,  -24,  -24,  -24,  -24,  -24),
  VALUE(thread.id,                        256,  240,  224,   -8,   -8,   -8,   -8,   -8,   -8),
  VALUE(thread.last_link,                 264,  336,    0,    0,    0,    0,    0,    0,    0),
#else
#error "no layout for this processor"
#endif
  {0},
};
