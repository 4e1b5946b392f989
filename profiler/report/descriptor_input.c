#include "profiler/report/descriptor_input.h"

#include <uv.h>

ptrdiff_t descriptor_input_read(void *context, char *buffer, size_t capacity) {
  struct descriptor_input *input = context;
  uv_buf_t room = uv_buf_init(buffer, (unsigned)capacity);
  uv_fs_t request;
  int count;
  do {
    count = uv_fs_read(NULL, &request, input->descriptor, &room, 1, input->offset_bytes, NULL);
    uv_fs_req_cleanup(&request);
  } while (count == UV_EINTR);

  if (count < 0) {
    input->error = count;
  } else if (input->offset_bytes != DESCRIPTOR_OWN_OFFSET) {
    input->offset_bytes += count;
  }
  return count;
}
