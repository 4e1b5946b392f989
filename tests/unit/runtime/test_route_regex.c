#include "runtime/libraries/route_regex.h"
#include "tests/unit/format/testing.h"

enum {
  MISSED = -1,
  UNSURE = -2,
};

/* Where the match ends, or one of the values above. */
static int search(const char *regex, const char *path) {
  size_t end = 0;
  enum route_verdict verdict = route_regex_search(regex, record_text(path), &end);
  if (verdict == ROUTE_MATCHED) {
    return (int)end;
  }
  return verdict == ROUTE_MISSED ? MISSED : UNSURE;
}

static void a_match_ends_where_pythons_does(void **state) {
  (void)state;
  assert_int_equal(search("^items/(?P<id>[0-9]+)/\\Z", "items/12/"), 9);
  assert_int_equal(search("^items/(?P<id>[0-9]+)/\\Z", "items/1x/"), MISSED);
  assert_int_equal(search("^api/(?P<version>[^/]+)/", "api/v1/users"), 7);
  assert_int_equal(search("^(?P<year>\\d{4})(-\\d{1,2})?$", "2026-1"), 6);
  assert_int_equal(search("^(?P<year>\\d{4})(-\\d{1,2})?$", "20261"), MISSED);
  assert_int_equal(search("^a\\.(json|xml)/?$", "a.xml"), 5);
  assert_int_equal(search("^([-\\w]+/)*end$", "a-b/c_d/end"), 11);
  assert_int_equal(search("^([^/].*?)/edit$", "a/edit/b/edit"), 13);
  assert_int_equal(search("feed/", "news/feed/rss"), 10);
  assert_int_equal(search("^", "anything"), 0);
}

static void what_cannot_be_told_is_unsure(void **state) {
  (void)state;
  assert_int_equal(search("^(?!admin)\\w+", "shop"), UNSURE);
  assert_int_equal(search("^(.+?)/", "a/b/"), UNSURE);
  assert_int_equal(search("^\\w+$", "caf\xc3\xa9"), UNSURE);
  assert_int_equal(search("^(a", "a"), UNSURE);
  assert_int_equal(search("^(a*)*(a*)*(a*)*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"), UNSURE);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_match_ends_where_pythons_does),
                                     cmocka_unit_test(what_cannot_be_told_is_unsure)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
