#include "tests/unit/aggregator/scratch.h"

#include <stdlib.h>

#include "profiler/native/names/short_name.h"
#include "profiler/native/names/symbol_name.h"

static void assert_name(const char *symbol, const char *expected) {
  char *name = symbol_name_for_people(symbol);
  assert_string_equal(name, expected);
  free(name);
}

static void assert_elided(const char *name, const char *expected) {
  char *copy = strdup(name);
  short_name_elide(copy);
  assert_string_equal(copy, expected);
  free(copy);
}

static void a_function_and_its_copies_have_one_name(void **state) {
  (void)state;
  assert_name("deflate", "deflate");
  assert_name("deflate.cold", "deflate");
  assert_name("deflate.part.0.constprop.3", "deflate");
  assert_name("memcpy@@GLIBC_2.14", "memcpy");
  assert_name("solve._omp_fn.2", "solve [parallel region]");
  assert_name("_Zbroken", "_Zbroken");
}

static void cpp_loses_its_parameters(void **state) {
  (void)state;
  assert_name("_ZN5shape6Circle4areaEv", "shape::Circle::area");
  assert_name("_ZN5shape4fillIdEEvPT_m.isra.0", "shape::fill<double>");
}

static void rust_loses_its_hashes(void **state) {
  (void)state;
  assert_name("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
  assert_name("_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write");
  assert_name("_RNvNtCs1234_5shape6circle4area", "shape::circle::area");
}

static void cython_gets_its_python_names_back(void **state) {
  (void)state;
  assert_name("__pyx_pf_5shape_area", "shape.area");
  assert_name("__pyx_pw_5shape_1area", "shape.area");
  assert_name("__pyx_pf_3geo_5shape_6Circle_12__init__", "geo.shape.Circle.__init__");
  assert_name("__pyx_f_5shape__helper", "shape._helper");
  assert_name("__pyx_fuse_0_1__pyx_f_5shape_scale", "shape.scale");
  assert_name("_ZL20__pyx_f_5shape_scaled", "shape.scale");
  assert_name("__pyx_pymod_exec_shape", "shape.<module>");
  assert_name("__pyx_pf_99short", "short");
  assert_name("__Pyx_PyObject_Call", "");
}

static void a_serial_number_is_no_scope(void **state) {
  (void)state;
  assert_name("__pyx_pw_5shape_3get_area", "shape.get_area");
  assert_name("__pyx_pf_5shape_6Circle_4draw_all", "shape.Circle.draw_all");
  assert_name("__pyx_pf_5shape_6Circle_6radius___get__", "shape.Circle.radius.__get__");
  assert_name("__pyx_f_5shape_6circle_draw", "shape.circle.draw");
}

static void long_arguments_are_elided(void **state) {
  (void)state;
  assert_elided("Job<std::vector<int, std::allocator<int> > >::run", "Job<...>::run");
  assert_elided("<a::Job<some::very::long::Argument> as another::module::Trait>::run",
                "<a::Job<...> as another::module::Trait>::run");
  assert_elided("call::<fn(some::long::Argument) -> u8>::{closure#0}", "call::<...>::{closure#0}");
  assert_elided("Key::operator<<Lorem::ipsum::dolor::sit::amet",
                "Key::operator<<Lorem::ipsum::dolor::sit::amet");
  assert_elided("never<closed", "never<closed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_function_and_its_copies_have_one_name),
      cmocka_unit_test(cpp_loses_its_parameters),
      cmocka_unit_test(rust_loses_its_hashes),
      cmocka_unit_test(cython_gets_its_python_names_back),
      cmocka_unit_test(a_serial_number_is_no_scope),
      cmocka_unit_test(long_arguments_are_elided),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
