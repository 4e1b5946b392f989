/* CPython's hash of an ASCII string, for looking it up in another process's dictionaries. */
#ifndef PROFPYTHON_ATTACH_SEARCH_STRING_HASH_H
#define PROFPYTHON_ATTACH_SEARCH_STRING_HASH_H

#include <stddef.h>
#include <stdint.h>

/* SipHash-1-3, or before Python 3.11 SipHash-2-4. */
struct string_hash {
  uint64_t secret[2];
  unsigned word_rounds;
  unsigned final_rounds;
};

/* The hash of the version in `python_layout`. `secret` is a copy of _Py_HashSecret. */
struct string_hash string_hash_with(const void *secret);

uint64_t string_hash_of(const struct string_hash *hash, const char *text, size_t size);

#endif
