#include "launcher/plan/ticket.h"

#include <stdio.h>
#include <stdlib.h>

#include "launcher/plan/options.h"

/* A ticket names its release, since the pipe's protocol may change between releases. */
#define TICKET_PREFIX PROFPYTHON_VERSION ":"

void ticket_format(const struct ticket *ticket, char text[TICKET_TEXT_SIZE]) {
  (void)snprintf(text, TICKET_TEXT_SIZE, TICKET_PREFIX "%s:%s:%u:%u:%u:%u:%u:%u:%llu:%u:%s%s",
                 ticket->address, ticket->token, ticket->user, ticket->root_pid,
                 ticket->aggregator_pid, ticket->rate_hz, ticket->features, ticket->is_quiet,
                 (unsigned long long)ticket->end_us, (unsigned)strlen(ticket->launcher),
                 ticket->launcher, ticket->interpreter);
}

static bool take_word(const char **text, char *word, size_t capacity) {
  size_t length = strcspn(*text, ":");
  if (length >= capacity || (*text)[length] != ':') {
    return false;
  }
  memcpy(word, *text, length);
  word[length] = '\0';
  *text += length + 1;
  return true;
}

static bool take_wide_number(const char **text, uint64_t *number) {
  char *end;
  *number = strtoull(*text, &end, 10);
  *text = end + 1;
  return *end == ':';
}

static bool take_number(const char **text, uint32_t *number) {
  uint64_t wide = 0;
  bool is_taken = take_wide_number(text, &wide);
  *number = (uint32_t)wide;
  return is_taken;
}

bool ticket_parse(struct ticket *ticket, const char *text) {
  if (strncmp(text, TICKET_PREFIX, strlen(TICKET_PREFIX)) != 0) {
    return false;
  }
  text += strlen(TICKET_PREFIX);
  uint32_t launcher_length = 0;
  if (!take_word(&text, ticket->address, sizeof(ticket->address)) ||
      !take_word(&text, ticket->token, sizeof(ticket->token)) ||
      !take_number(&text, &ticket->user) || !take_number(&text, &ticket->root_pid) ||
      !take_number(&text, &ticket->aggregator_pid) || !take_number(&text, &ticket->rate_hz) ||
      !take_number(&text, &ticket->features) || !take_number(&text, &ticket->is_quiet) ||
      !take_wide_number(&text, &ticket->end_us) || !take_number(&text, &launcher_length) ||
      launcher_length >= PATH_SIZE || launcher_length > strlen(text) ||
      strlen(text) - launcher_length >= PATH_SIZE) {
    return false;
  }
  memcpy(ticket->launcher, text, launcher_length);
  ticket->launcher[launcher_length] = '\0';
  text += launcher_length;
  memcpy(ticket->interpreter, text, strlen(text) + 1);
  return !ticket_admits(ticket) ||
         (ticket->rate_hz >= OPTIONS_MIN_RATE_HZ && ticket->rate_hz <= OPTIONS_MAX_RATE_HZ);
}

bool ticket_admits(const struct ticket *ticket) {
  return ticket->address[0] != '\0';
}
