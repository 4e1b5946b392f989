/* Says how each field of `struct python_layout` follows from CPython's headers. This is the only C
 * file that includes them, and the only one that asks for their version.
 *
 * It is never linked. generate.py has it compiled to assembly, for each version and platform, and
 * reads the numbers from there. A field that a version lacks is left out, and becomes 0. */
#define Py_BUILD_CORE_MODULE 1

#include <Python.h>

#define SINCE(minor) (PY_MINOR_VERSION >= (minor))

#include <frameobject.h>
#include <internal/pycore_context.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_pystate.h>
#include <internal/pycore_runtime.h>
#include <opcode.h>
#include <stddef.h>
#include <structmember.h>
#if SINCE(11)
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_object.h>
#endif
#if SINCE(14)
#include <internal/pycore_audit.h>
#include <internal/pycore_interpframe_structs.h>
#include <internal/pycore_optimizer.h>
#endif

#define EMIT(row, number) __asm__ volatile("\n@row " row " %c0" : : "i"((size_t)(number)))
#define VALUE(field, number) EMIT("VALUE " #field, number)
#define OFFSET(field, type, member) VALUE(field, offsetof(type, member))
#define OPCODE(kind, name) EMIT("OPCODE " #kind "," #name, name)

/* The position of a bit field, counted in bits from the start of `type`. */
#define BIT(field, type, holder, member)                                                           \
  do {                                                                                             \
    type object;                                                                                   \
    uint64_t bits = 0;                                                                             \
    memset(&object, 0, sizeof(object));                                                            \
    object.holder.member = 1;                                                                      \
    memcpy(&bits, &object.holder, sizeof(object.holder));                                          \
    VALUE(field, offsetof(type, holder) * CHAR_BIT + __builtin_ctzll(bits));                       \
  } while (0)

/* Adds a number that the running interpreter publishes. */
#define ADD_PUBLISHED(field, entry)                                                                \
  EMIT("PUBLISHED " #field "," #entry, offsetof(_Py_DebugOffsets, entry))

/* An offset that is published since 3.13, or one that lies close to such an `anchor`. */
#if SINCE(13)
#define PUBLISHED(field, type, member, entry) ADD_PUBLISHED(field, entry)
#define BESIDE(field, type, member, anchor, entry)                                                 \
  VALUE(field, offsetof(type, member) - offsetof(type, anchor));                                   \
  ADD_PUBLISHED(field, entry)
#else
#define PUBLISHED(field, type, member, entry) OFFSET(field, type, member)
#define BESIDE(field, type, member, anchor, entry) OFFSET(field, type, member)
#endif

/* What python_api.h and its users take to be the same in every version. */
_Static_assert(sizeof(PyConfig) <= 1024 && sizeof(PyStatus) == 32 && sizeof(PyObject) <= 32, "");
_Static_assert(sizeof(PyModuleDef) == sizeof(PyObject) + 11 * sizeof(void *), "");
_Static_assert(METH_VARARGS == 0x1 && METH_NOARGS == 0x4 && METH_FASTCALL == 0x80, "");
_Static_assert(Py_TPFLAGS_DEFAULT == 0 && Py_TPFLAGS_DISALLOW_INSTANTIATION == 1 << 7 &&
                   Py_TPFLAGS_BASETYPE == 1 << 10 && Py_TPFLAGS_UNICODE_SUBCLASS == 1 << 28,
               "");
_Static_assert(Py_tp_dealloc == 52 && Py_tp_methods == 64 && Py_tp_new == 65 && Py_tp_repr == 66 &&
                   Py_tp_getset == 73 && Py_tp_free == 74,
               "");
_Static_assert(PYMEM_DOMAIN_MEM == 1 && PYMEM_DOMAIN_OBJ == 2 && Py_file_input == 257, "");

void embedding(void) {
  OFFSET(config.argument_count, PyConfig, argv.length);
  OFFSET(config.program_name, PyConfig, program_name);
  OFFSET(config.executable, PyConfig, executable);
  OFFSET(config.run_command, PyConfig, run_command);
  OFFSET(config.run_module, PyConfig, run_module);
  OFFSET(config.run_filename, PyConfig, run_filename);
  VALUE(module.exec_slot, Py_mod_exec);
#if SINCE(13)
  VALUE(module.gil_slot, Py_mod_gil);
#endif
  VALUE(frozen.size, sizeof(struct _frozen));
#if SINCE(11)
  OFFSET(frozen.is_package, struct _frozen, is_package);
#endif
}

void runtime(void) {
#if SINCE(12)
  _Static_assert(SMALL_REQUEST_THRESHOLD == 512, "see PYMALLOC_MOST_BYTES");
  OFFSET(runtime.audit_hooks, _PyRuntimeState, audit_hooks.head);
  OFFSET(runtime.raw_allocator, _PyRuntimeState, allocators.standard.raw);
#else
  OFFSET(runtime.audit_hooks, _PyRuntimeState, audit_hook_head);
  OFFSET(runtime.gil, _PyRuntimeState, ceval.gil);
#endif
  VALUE(runtime.holds_main_interpreter, SINCE(11));
  VALUE(runtime.has_thread_key, !SINCE(15));

  VALUE(gil.size, sizeof(struct _gil_runtime_state));
  OFFSET(gil.holder, struct _gil_runtime_state, last_holder);
  OFFSET(gil.is_locked, struct _gil_runtime_state, locked);
#if defined(_PY_EMULATED_WIN_CV) && _PY_EMULATED_WIN_CV
  OFFSET(gil.semaphore, struct _gil_runtime_state, cond.sem);
  OFFSET(gil.switch_semaphore, struct _gil_runtime_state, switch_cond.sem);
#endif
}

void interpreter(void) {
  PUBLISHED(interpreter.next, PyInterpreterState, next, interpreter_state.next);
#if SINCE(11)
  PUBLISHED(interpreter.threads, PyInterpreterState, threads.head, interpreter_state.threads_head);
#else
  OFFSET(interpreter.threads, PyInterpreterState, tstate_head);
#endif
#if SINCE(12)
  PUBLISHED(interpreter.gil, PyInterpreterState, ceval.gil, interpreter_state.ceval_gil);
#endif
  PUBLISHED(interpreter.is_collecting, PyInterpreterState, gc.collecting, interpreter_state.gc);
#if SINCE(13)
  ADD_PUBLISHED(interpreter.is_collecting, gc.collecting);
#else
  OFFSET(interpreter.generations, PyInterpreterState, gc.generations);
  OFFSET(interpreter.first_generation, PyInterpreterState, gc.generation0);
#endif
}

void thread(void) {
  PUBLISHED(thread.previous, PyThreadState, prev, thread_state.prev);
  PUBLISHED(thread.next, PyThreadState, next, thread_state.next);
  PUBLISHED(thread.interpreter, PyThreadState, interp, thread_state.interp);
  PUBLISHED(thread.handle, PyThreadState, thread_id, thread_state.thread_id);
  BESIDE(thread.id, PyThreadState, id, datastack_chunk, thread_state.datastack_chunk);
  BESIDE(thread.context, PyThreadState, context, datastack_chunk, thread_state.datastack_chunk);
#if SINCE(11)
  PUBLISHED(thread.chunk, PyThreadState, datastack_chunk, thread_state.datastack_chunk);
  BESIDE(thread.chunk_top, PyThreadState, datastack_top, datastack_chunk,
         thread_state.datastack_chunk);
  BESIDE(thread.chunk_limit, PyThreadState, datastack_limit, datastack_chunk,
         thread_state.datastack_chunk);
  OFFSET(chunk.previous, _PyStackChunk, previous);
  OFFSET(chunk.capacity, _PyStackChunk, size);
  VALUE(chunk.size, sizeof(_PyStackChunk));
#endif
#if SINCE(12)
  BIT(thread.is_active_bit, PyThreadState, _status, active);
#endif
#if SINCE(13)
  _Static_assert(_Py_THREAD_ATTACHED == 1, "see thread_state.c");
  BESIDE(thread.attachment, PyThreadState, state, current_frame, thread_state.current_frame);
  ADD_PUBLISHED(thread.frame, thread_state.current_frame);
#elif SINCE(11)
  OFFSET(thread.link, PyThreadState, cframe);
  OFFSET(link.previous, _PyCFrame, previous);
  OFFSET(link.frame, _PyCFrame, current_frame);
#else
  OFFSET(thread.frame, PyThreadState, frame);
  OFFSET(thread.link, PyThreadState, cframe);
  OFFSET(link.previous, CFrame, previous);
#endif
#if !SINCE(12)
  OFFSET(thread.last_link, PyThreadState, root_cframe);
#endif
#if SINCE(15)
  ADD_PUBLISHED(thread.base_frame, thread_state.base_frame);
#endif
}

void frame(void) {
#if SINCE(11)
  _Static_assert(FRAME_OWNED_BY_THREAD == 0 && FRAME_OWNED_BY_GENERATOR == 1 &&
                     FRAME_OWNED_BY_FRAME_OBJECT == 2,
                 "see enum frame_owner");
  _Static_assert(offsetof(PyFrameObject, f_frame) == sizeof(PyObject) + sizeof(void *),
                 "see greenlet_reader.c");
  PUBLISHED(frame.size, _PyInterpreterFrame, localsplus, interpreter_frame.localsplus);
  PUBLISHED(frame.previous, _PyInterpreterFrame, previous, interpreter_frame.previous);
  PUBLISHED(frame.code, _PyInterpreterFrame, f_code, interpreter_frame.executable);
  PUBLISHED(frame.instruction, _PyInterpreterFrame, prev_instr, interpreter_frame.instr_ptr);
  PUBLISHED(frame.owner, _PyInterpreterFrame, owner, interpreter_frame.owner);
  PUBLISHED(frame.locals, _PyInterpreterFrame, localsplus, interpreter_frame.localsplus);
#else
  OFFSET(frame.size, PyFrameObject, f_blockstack);
  OFFSET(frame.previous, PyFrameObject, f_back);
  OFFSET(frame.code, PyFrameObject, f_code);
  OFFSET(frame.instruction, PyFrameObject, f_lasti);
  OFFSET(frame.locals, PyFrameObject, f_localsplus);
  OFFSET(frame.state, PyFrameObject, f_state);
  OFFSET(frame.stack_pointer, PyFrameObject, f_valuestack);
  OFFSET(frame.stack_depth, PyFrameObject, f_stackdepth);
#endif
#if SINCE(11) && !SINCE(12)
  OFFSET(frame.is_entry, _PyInterpreterFrame, is_entry);
#endif
#if SINCE(14)
  ADD_PUBLISHED(frame.stack_pointer, interpreter_frame.stackpointer);
#elif SINCE(11)
  BESIDE(frame.stack_depth, _PyInterpreterFrame, stacktop, instr_ptr, interpreter_frame.instr_ptr);
#endif
  VALUE(frame.awaited_depth, SINCE(15) ? 2 : 1);
}

void generator(void) {
#if SINCE(14)
  ADD_PUBLISHED(generator.frame, gen_object.gi_iframe);
  ADD_PUBLISHED(generator.state, gen_object.gi_frame_state);
#elif SINCE(11)
  OFFSET(generator.frame, PyGenObject, gi_iframe);
  OFFSET(generator.state, PyGenObject, gi_frame_state);
#else
  OFFSET(generator.frame, PyGenObject, gi_frame);
#endif
  VALUE(generator.executing, (uint8_t)FRAME_EXECUTING);
  VALUE(generator.suspended, (uint8_t)FRAME_SUSPENDED);
#if SINCE(13)
  VALUE(generator.delegating, (uint8_t)FRAME_SUSPENDED_YIELD_FROM);
#else
  VALUE(generator.delegating, (uint8_t)FRAME_SUSPENDED);
#endif
  VALUE(asyncio.has_task_lists, SINCE(14));
#if SINCE(14)
  VALUE(asyncio.running_task_before_list, offsetof(_PyThreadStateImpl, asyncio_tasks_head) -
                                              offsetof(_PyThreadStateImpl, asyncio_running_task));
#endif
}

void code(void) {
  _Static_assert(CO_OPTIMIZED == 1, "see task_registry.c");
  _Static_assert((CO_COROUTINE | CO_ITERABLE_COROUTINE | CO_ASYNC_GENERATOR) == 0x380,
                 "see greenlet_watch.c");
  PUBLISHED(code.name, PyCodeObject, co_name, code_object.name);
  PUBLISHED(code.file, PyCodeObject, co_filename, code_object.filename);
  PUBLISHED(code.line_table, PyCodeObject, co_linetable, code_object.linetable);
  PUBLISHED(code.first_line, PyCodeObject, co_firstlineno, code_object.firstlineno);
  BESIDE(code.flags, PyCodeObject, co_flags, co_argcount, code_object.argcount);
#if SINCE(11)
  PUBLISHED(code.size, PyCodeObject, co_code_adaptive, code_object.co_code_adaptive);
  PUBLISHED(code.qualified_name, PyCodeObject, co_qualname, code_object.qualname);
  BESIDE(code.first_traceable, PyCodeObject, _co_firsttraceable, co_code_adaptive,
         code_object.co_code_adaptive);
#else
  VALUE(code.size, sizeof(PyCodeObject));
  OFFSET(code.bytecode_object, PyCodeObject, co_code);
#endif
#if SINCE(14) && defined(Py_GIL_DISABLED)
  _Static_assert(offsetof(_PyCodeArray, entries) == sizeof(size_t), "see code_reader.c");
  ADD_PUBLISHED(code.bytecode_copies, code_object.co_tlbc);
#endif
}

void jit(void) {
#if SINCE(14) && !defined(Py_GIL_DISABLED)
  _Static_assert(offsetof(_PyExecutorArray, executors) == 2 * sizeof(int), "see jit_reader.c");
  BESIDE(thread.executor, PyThreadState, current_executor, datastack_chunk,
         thread_state.datastack_chunk);
  BESIDE(code.executors, PyCodeObject, co_executors, co_linetable, code_object.linetable);
  OFFSET(executor.code, _PyExecutorObject, vm_data.code);
  OFFSET(executor.index, _PyExecutorObject, vm_data.index);
  OFFSET(executor.replaced, _PyExecutorObject, vm_data.opcode);
  OFFSET(executor.machine_code, _PyExecutorObject, jit_code);
  OFFSET(executor.machine_code_size, _PyExecutorObject, jit_size);
  OPCODE(EXTENDS_ARGUMENT, EXTENDED_ARG);
  OPCODE(JUMPS_BACK, JUMP_BACKWARD);
  OPCODE(JUMPS_BACK, JUMP_BACKWARD_JIT);
#endif
}

void objects(void) {
  VALUE(object.size, sizeof(PyObject));
  OFFSET(object.type, PyObject, ob_type);
  OFFSET(object.item_count, PyVarObject, ob_size);
  OFFSET(type.name, PyTypeObject, tp_name);
  OFFSET(type.base, PyTypeObject, tp_base);
  OFFSET(type.item_size, PyTypeObject, tp_itemsize);
  OFFSET(type.allocator, PyTypeObject, tp_alloc);
  OFFSET(type.constructor, PyTypeObject, tp_new);
  OFFSET(type.destructor, PyTypeObject, tp_dealloc);
  OFFSET(string.length, PyASCIIObject, length);
  BIT(string.width_bit, PyASCIIObject, state, kind);
  BIT(string.is_compact_bit, PyASCIIObject, state, compact);
  BIT(string.is_ascii_bit, PyASCIIObject, state, ascii);
  VALUE(string.ascii_size, sizeof(PyASCIIObject));
  VALUE(string.compact_size, sizeof(PyCompactUnicodeObject));
  OFFSET(string.data, PyUnicodeObject, data);
  OFFSET(bytes.data, PyBytesObject, ob_sval);
  OFFSET(tuple.items, PyTupleObject, ob_item);
  OFFSET(list.items, PyListObject, ob_item);
  OFFSET(set.used, PySetObject, used);
  OFFSET(set.mask, PySetObject, mask);
  OFFSET(set.table, PySetObject, table);
  OFFSET(weak_reference.object, PyWeakReference, wr_object);
  OFFSET(cell.content, PyCellObject, ob_ref);
  OFFSET(function.code, PyFunctionObject, func_code);
  OFFSET(function.closure, PyFunctionObject, func_closure);
  OFFSET(method.self, PyMethodObject, im_self);
  OFFSET(method.function, PyMethodObject, im_func);
  OFFSET(c_function.self, PyCFunctionObject, m_self);
  OFFSET(c_function.definition, PyCFunctionObject, m_ml);
  OFFSET(context.variables, PyContext, ctx_vars);
  OFFSET(context.root, PyHamtObject, h_root);
#if SINCE(11) && !SINCE(13)
  VALUE(instance.values_before, (SINCE(12) ? 3 : 4) * sizeof(void *));
#endif
}

void attributes(void) {
  _Static_assert(T_OBJECT == 6 && T_OBJECT_EX == 16 && offsetof(PyMemberDef, offset) == 16 &&
                     Py_TPFLAGS_LONG_SUBCLASS == 1 << 24 && Py_TPFLAGS_DICT_SUBCLASS == 1 << 29 &&
                     Py_HASH_CUTOFF == 0,
                 "see value_reader.c and dict_reader.c");
  OFFSET(type.basic_size, PyTypeObject, tp_basicsize);
  OFFSET(type.flags, PyTypeObject, tp_flags);
  OFFSET(type.dictionary, PyTypeObject, tp_dict);
  OFFSET(type.dictionary_offset, PyTypeObject, tp_dictoffset);
  OFFSET(type.mro, PyTypeObject, tp_mro);
  OFFSET(type.shared_keys, PyHeapTypeObject, ht_cached_keys);
  OFFSET(member.definition, PyMemberDescrObject, d_member);
  OFFSET(dictionary.keys, PyDictObject, ma_keys);
  OFFSET(dictionary.values, PyDictObject, ma_values);
#if SINCE(11)
  _Static_assert(DICT_KEYS_GENERAL == 0 && Py_TPFLAGS_MANAGED_DICT == 1 << 4, "");
  OFFSET(dictionary.first_value, PyDictValues, values);
  OFFSET(keys.log2_size, PyDictKeysObject, dk_log2_size);
  OFFSET(keys.kind, PyDictKeysObject, dk_kind);
  OFFSET(keys.entry_count, PyDictKeysObject, dk_nentries);
  OFFSET(keys.indices, PyDictKeysObject, dk_indices);
  BESIDE(frame.globals, _PyInterpreterFrame, f_globals, instr_ptr, interpreter_frame.instr_ptr);
  PUBLISHED(code.local_names, PyCodeObject, co_localsplusnames, code_object.localsplusnames);
#else
  /* From Objects/dict-common.h, which is not installed. */
  VALUE(keys.size, 1 * sizeof(void *));
  VALUE(keys.entry_count, 4 * sizeof(void *));
  VALUE(keys.indices, 5 * sizeof(void *));
  OFFSET(frame.globals, PyFrameObject, f_globals);
  OFFSET(code.local_names, PyCodeObject, co_varnames);
  OFFSET(code.cell_names, PyCodeObject, co_cellvars);
  OFFSET(code.free_names, PyCodeObject, co_freevars);
#endif
#if SINCE(13)
  _Static_assert(Py_TPFLAGS_INLINE_VALUES == 1 << 2 && offsetof(PyDictValues, capacity) == 0, "");
  VALUE(instance.dictionary_before, -MANAGED_DICT_OFFSET);
#elif SINCE(11)
  VALUE(instance.dictionary_before, 3 * sizeof(void *));
#endif
#if SINCE(12)
  OFFSET(integer.tag, PyLongObject, long_value.lv_tag);
  VALUE(integer.one_digit_tag, 1 << _PyLong_NON_SIZE_BITS);
  OFFSET(integer.digits, PyLongObject, long_value.ob_digit);
#else
  OFFSET(integer.tag, PyVarObject, ob_size);
  VALUE(integer.one_digit_tag, 1);
  OFFSET(integer.digits, PyLongObject, ob_digit);
#endif
}

void opcodes(void) {
  OPCODE(CALLS_ANY, CALL_FUNCTION_EX);
  OPCODE(CALLS_ANY, IMPORT_NAME);
#if SINCE(11)
  OPCODE(CALLS_ANY, CALL);
#endif
#if SINCE(12)
  OPCODE(CALLS_ANY, INSTRUMENTED_CALL);
  OPCODE(CALLS_ANY, INSTRUMENTED_CALL_FUNCTION_EX);
  OPCODE(CALLS_C, CALL_BUILTIN_CLASS);
  OPCODE(CALLS_C, CALL_BUILTIN_FAST_WITH_KEYWORDS);
  OPCODE(CALLS_C, CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS);
#endif
#if SINCE(15)
  OPCODE(CALLS_ANY, CALL_EX_NON_PY_GENERAL);
#endif
#if SINCE(14)
  OPCODE(CALLS_ANY, CALL_KW_NON_PY);
#endif
#if SINCE(13)
  OPCODE(CALLS_ANY, CALL_KW);
  OPCODE(CALLS_ANY, INSTRUMENTED_CALL_KW);
  OPCODE(CALLS_ANY, CALL_NON_PY_GENERAL); /* Such as a class with an __init__. */
  OPCODE(CALLS_C, CALL_BUILTIN_FAST);
  OPCODE(CALLS_C, CALL_BUILTIN_O);
  OPCODE(CALLS_C, CALL_METHOD_DESCRIPTOR_FAST);
  OPCODE(CALLS_C, CALL_METHOD_DESCRIPTOR_NOARGS);
  OPCODE(CALLS_C, CALL_METHOD_DESCRIPTOR_O);
#elif SINCE(12)
  OPCODE(CALLS_C, CALL_NO_KW_BUILTIN_FAST);
  OPCODE(CALLS_C, CALL_NO_KW_BUILTIN_O);
  OPCODE(CALLS_C, CALL_NO_KW_METHOD_DESCRIPTOR_FAST);
  OPCODE(CALLS_C, CALL_NO_KW_METHOD_DESCRIPTOR_NOARGS);
  OPCODE(CALLS_C, CALL_NO_KW_METHOD_DESCRIPTOR_O);
#elif SINCE(11)
  OPCODE(CALLS_ANY, CALL_ADAPTIVE);
  OPCODE(CALLS_C, PRECALL_BUILTIN_CLASS);
  OPCODE(CALLS_C, PRECALL_BUILTIN_FAST_WITH_KEYWORDS);
  OPCODE(CALLS_C, PRECALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS);
  OPCODE(CALLS_C, PRECALL_NO_KW_BUILTIN_FAST);
  OPCODE(CALLS_C, PRECALL_NO_KW_BUILTIN_O);
  OPCODE(CALLS_C, PRECALL_NO_KW_METHOD_DESCRIPTOR_FAST);
  OPCODE(CALLS_C, PRECALL_NO_KW_METHOD_DESCRIPTOR_NOARGS);
  OPCODE(CALLS_C, PRECALL_NO_KW_METHOD_DESCRIPTOR_O);
#else
  OPCODE(CALLS_ANY, CALL_FUNCTION);
  OPCODE(CALLS_ANY, CALL_FUNCTION_KW);
  OPCODE(CALLS_ANY, CALL_METHOD);
#endif
}
