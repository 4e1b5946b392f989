#include <string.h>

#include "runtime/attach/search/linux/access_rules.h"
#include "runtime/attach/search/target_status.h"
#include "tests/unit/format/testing.h"

#define IDS(name, id) "\n" name ":\t" id "\t" id "\t" id "\t" id
#define STATUS(user, group, held, bounding)                                                        \
  "Name:\tpython" IDS("Uid", user) IDS("Gid", group) "\nCapPrm:\t" held "\nCapEff:\t" held         \
                                                     "\nCapBnd:\t" bounding "\n"
#define ALL "000001ffffffffff"
#define DOCKERS "00000000a80425fb"

static const char user[] = STATUS("1000", "1000", "0", ALL);
static const char root[] = STATUS("0", "0", ALL, ALL);
static const char contained_root[] = STATUS("0", "0", DOCKERS, DOCKERS);

static void expect(struct access_facts facts, const char *cause, const char *cure) {
  char text[TARGET_EXPLANATION_SIZE];
  access_rules_explain(&facts, text, sizeof(text));
  const char *advice = strchr(text, ';');
  if (strstr(text, cause) == NULL || advice == NULL || strcmp(advice + 2, cure) != 0) {
    fail_msg("%s", text);
  }
}

static struct access_facts facts_of(const char *own, const char *target, unsigned scope) {
  return (struct access_facts){
      .pid = 7, .own_status = own, .target_status = target, .ptrace_scope = scope};
}

static void yama_is_named_with_its_value(void **state) {
  (void)state;
  const char *cure = "run this with sudo, or set `sysctl kernel.yama.ptrace_scope=0` on the host";
  expect(facts_of(user, user, 1), "ptrace_scope is 1", cure);
  expect(facts_of(user, user, 2), "ptrace_scope is 2", cure);
  expect(facts_of(root, user, 3), "ptrace_scope is 3", "start the program with profpython instead");
}

static void becoming_the_owner_is_advised_only_where_it_is_enough(void **state) {
  (void)state;
  expect(facts_of(user, root, 0), "another user (0)", "run this with sudo, or run it as that user");
  expect(facts_of(user, root, 1), "another user (0)", "run this with sudo");
  expect(facts_of(user, STATUS("1000", "5", "0", ALL), 0), "another group (5)",
         "run this with sudo, or run it in that group");
}

static void sudo_is_not_advised_in_a_container_without_the_capability(void **state) {
  (void)state;
  expect(facts_of(contained_root, user, 1), "another user (1000)",
         "start this container with --cap-add=SYS_PTRACE and run this as root");
}

static void a_process_of_ones_own_may_still_be_closed(void **state) {
  (void)state;
  struct access_facts undumpable = facts_of(user, user, 1);
  undumpable.is_undumpable = true;
  expect(undumpable, "not dumpable", "run this with sudo");
  expect(facts_of(user, STATUS("1000", "1000", "400", ALL), 1), "has capabilities",
         "run this with sudo");
  expect(facts_of(user, "", 0), "/proc hides it", "run this with sudo");
  expect(facts_of(root, user, 2), "AppArmor", "run this as root on the host");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(yama_is_named_with_its_value),
      cmocka_unit_test(becoming_the_owner_is_advised_only_where_it_is_enough),
      cmocka_unit_test(sudo_is_not_advised_in_a_container_without_the_capability),
      cmocka_unit_test(a_process_of_ones_own_may_still_be_closed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
