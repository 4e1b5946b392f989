/* Calls that do not wait, but say what later waits on a descriptor are for. */
#include <errno.h>

#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/undisturbed.h"
#include "runtime/waits/linux/socket_target.h"

/* Not so on the sampler thread, whose numbers are its own, and not in a confined program. */
static bool is_watched(void) {
  return runtime_own_thread() != NULL && !sandbox_has_late_filter();
}

/* Closing a file is the usual way to let go of its lock. */
LIBC_HOOK int close(int descriptor) {
  struct descriptor_notes *notes = descriptor_notes_find(descriptor);
  struct seen_release release = {0};
  if (notes != NULL && is_watched()) {
    bool is_lasting = notes->locked_us != 0 || notes->child_pid != 0;
    int error = errno;
    /* A child of vfork closes only its own copy. */
    if (!is_lasting || runtime_is_recording()) {
      if (is_lasting) {
        release = retry_hooks_prepare_release(descriptor, notes, clock_monotonic_us());
      }
      descriptor_notes_drop(notes);
    }
    errno = error;
  }
  int result = libc_next()->close(descriptor);
  if (release.key != 0) {
    blocking_hooks_report_release(release);
  }
  return result;
}

LIBC_HOOK int listen(int socket, int backlog) {
  int result = libc_next()->listen(socket, backlog);
  if (result == 0 && is_watched() && sandbox_allows(SANDBOX_FILE_STATUS)) {
    int error = errno;
    socket_target_note_listening(socket);
    errno = error;
  }
  return result;
}

LIBC_HOOK int socketpair(int family, int type, int protocol, int sockets[2]) {
  int result = libc_next()->socketpair(family, type, protocol, sockets);
  int error = errno;
  struct seen_aliases aliases;
  if (result == 0 && is_watched() && sandbox_allows(SANDBOX_FILE_STATUS) &&
      runtime_wants_release(US_PER_S, clock_monotonic_us()) &&
      socket_target_pair_keys(sockets, &aliases)) {
    struct undisturbed before = undisturbed_begin();
    runtime_report_aliases(&aliases);
    undisturbed_end(before);
  }
  errno = error;
  return result;
}

/* An event carries whatever the program has chosen. Python and libuv choose the descriptor. */
LIBC_HOOK int epoll_ctl(int instance, int operation, int descriptor, struct epoll_event *event) {
  int result = libc_next()->epoll_ctl(instance, operation, descriptor, event);
  if (result == 0 && operation != EPOLL_CTL_DEL && is_watched()) {
    struct descriptor_notes *notes = descriptor_notes_take(instance);
    if (event->data.fd != descriptor) {
      notes->has_opaque_events = true;
    }
  }
  return result;
}
