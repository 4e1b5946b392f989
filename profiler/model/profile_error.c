#include "profiler/model/profile_error.h"

const char *profile_error_message(enum profile_error error) {
#define PROFILE_ERROR_MESSAGE(name, message) [name] = (message),
  static const char *const messages[] = {PROFILE_ERRORS(PROFILE_ERROR_MESSAGE)};
#undef PROFILE_ERROR_MESSAGE
  return messages[error];
}
