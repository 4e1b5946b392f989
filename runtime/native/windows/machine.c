/* Windows has no native frames, and so no use for registers. */
#include "runtime/native/machine.h"

bool machine_state_of_interrupted(const struct interruption *interruption,
                                  struct machine_state *state) {
  (void)interruption;
  (void)state;
  return false;
}

bool machine_state_of_blocked(uint32_t native_id, struct machine_state *state) {
  (void)native_id;
  (void)state;
  return false;
}

bool machine_state_of_call(const struct call_site_state *site, struct machine_state *state) {
  (void)site;
  (void)state;
  return false;
}
