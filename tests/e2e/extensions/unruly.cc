// An extension that does what in-process unwinders crash or deadlock on. Each function takes the
// CPU seconds to use, and some take a library's path and a function in it.
#include <Python.h>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <stdexcept>
#include <thread>

#define OWN_FRAME __attribute__((noinline))

namespace unruly {

struct Order {
  double seconds;
  const char *path;
  const char *name;
};

static double cpu_seconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

#define REPEAT_FOR(seconds) for (double end = cpu_seconds() + (seconds); cpu_seconds() < end;)

template <typename Number> struct Kernel {
  OWN_FRAME static void run(double seconds) {
    volatile Number total = 0;
    REPEAT_FOR(seconds) {
      for (int i = 0; i < 100000; i++) {
        total = total + 1;
      }
    }
  }
};

OWN_FRAME void compute(Order order) {
  Kernel<double>::run(order.seconds);
}

OWN_FRAME void nap(Order order) {
  std::this_thread::sleep_for(std::chrono::duration<double>(order.seconds));
}

OWN_FRAME void delegate(Order order) {
  std::thread(Kernel<float>::run, order.seconds).join();
}

OWN_FRAME void leave_running(Order order) {
  std::thread(Kernel<float>::run, order.seconds).detach();
}

OWN_FRAME void share(Order order) {
#pragma omp parallel num_threads(2)
  Kernel<long>::run(order.seconds / 2);
}

OWN_FRAME void allocate(Order order) {
  void *blocks[64] = {};
  REPEAT_FOR(order.seconds) {
    for (size_t i = 0; i < 20000; i++) {
      free(blocks[i % 64]);
      blocks[i % 64] = malloc(i * 7919 % 200000);
    }
  }
  for (void *block : blocks) {
    free(block);
  }
}

OWN_FRAME void load(Order order) {
  REPEAT_FOR(order.seconds) {
    dlclose(dlopen(order.path, RTLD_NOW));
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
  }
}

OWN_FRAME void use_plugin(Order order) {
  void *library = dlopen(order.path, RTLD_NOW);
  auto work = reinterpret_cast<unsigned (*)()>(dlsym(library, order.name));
  REPEAT_FOR(order.seconds) {
    work();
  }
  dlclose(library);
}

OWN_FRAME void fail(int depth) {
  std::string held(100, 'x');
  if (depth == 0) {
    throw std::runtime_error(held);
  }
  fail(depth - 1);
}

OWN_FRAME void throw_and_catch(Order order) {
  REPEAT_FOR(order.seconds) {
    try {
      fail(20);
    } catch (const std::runtime_error &) {
    }
  }
}

// As fibers do: on a stack that has unreadable memory right above it.
OWN_FRAME void switch_stacks(Order order) {
  const size_t size = 64 * 1024;
  static thread_local double seconds;
  void *memory = mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, size, PROT_READ | PROT_WRITE);
  ucontext_t caller, fiber;
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = memory;
  fiber.uc_stack.ss_size = size;
  fiber.uc_link = &caller;
  seconds = order.seconds;
  makecontext(&fiber, [] { Kernel<int>::run(seconds); }, 0);
  swapcontext(&caller, &fiber);
  munmap(memory, 2 * size);
}

OWN_FRAME PyObject *call_back(PyObject *, PyObject *function) {
  return PyObject_CallNoArgs(function);
}

} // namespace unruly

#define WITHOUT_GIL(function)                                                                      \
  {#function,                                                                                      \
   [](PyObject *, PyObject *arguments) -> PyObject * {                                             \
     unruly::Order order = {};                                                                     \
     if (!PyArg_ParseTuple(arguments, "d|ss", &order.seconds, &order.path, &order.name)) {         \
       return nullptr;                                                                             \
     }                                                                                             \
     PyThreadState *state = PyEval_SaveThread();                                                   \
     unruly::function(order);                                                                      \
     PyEval_RestoreThread(state);                                                                  \
     Py_RETURN_NONE;                                                                               \
   },                                                                                              \
   METH_VARARGS, nullptr}

static PyMethodDef methods[] = {
    WITHOUT_GIL(compute),
    WITHOUT_GIL(nap),
    WITHOUT_GIL(delegate),
    WITHOUT_GIL(leave_running),
    WITHOUT_GIL(share),
    WITHOUT_GIL(allocate),
    WITHOUT_GIL(load),
    WITHOUT_GIL(use_plugin),
    WITHOUT_GIL(throw_and_catch),
    WITHOUT_GIL(switch_stacks),
    {"call_back", unruly::call_back, METH_O, nullptr},
    {},
};

PyMODINIT_FUNC PyInit_unruly() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "unruly", nullptr, -1, methods};
  PyObject *module = PyModule_Create(&definition);
#ifdef Py_GIL_DISABLED
  PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
  return module;
}
