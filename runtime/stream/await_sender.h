/* Turns await time into records. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_AWAIT_SENDER_H
#define PROFPYTHON_STREAM_AWAIT_SENDER_H

#include "runtime/accounting/await_account.h"
#include "runtime/stream/outbox.h"

/* Moves the account's time to the outbox. What does not fit stays in the account. */
void await_sender_send(struct await_account *account, struct outbox *outbox);

#endif
