/* Turns await time, and the counts of suspended tasks, into records. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_AWAIT_SENDER_H
#define PROFPYTHON_STREAM_AWAIT_SENDER_H

#include "runtime/accounting/await_account.h"
#include "runtime/stream/outbox.h"

/* Moves the account's time to the outbox. What does not fit stays in the account. */
void await_sender_send(struct await_account *account, struct outbox *outbox);

/* Equal for equal counts of suspended tasks, and 0 if there are none. */
uint64_t await_sender_hash_counts(const struct await_account *account);

/* Sends how many tasks the last scan found in each context. False if that did not fit. */
bool await_sender_send_counts(const struct await_account *account, uint64_t time_us,
                              struct outbox *outbox);

#endif
