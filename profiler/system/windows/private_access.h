/* Objects that only the calling user can open. Allocates nothing. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_PRIVATE_ACCESS_H
#define PROFPYTHON_SYSTEM_WINDOWS_PRIVATE_ACCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

/* It points into itself, so it cannot be copied. */
struct private_access {
  SECURITY_ATTRIBUTES attributes; /* For the function that creates the object. */
  SECURITY_DESCRIPTOR descriptor;
  union {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
  } user;
  union {
    ACL head;
    char room[sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE];
  } list;
};

bool private_access_init(struct private_access *access);

/* Users as numbers, which are digests of their SIDs. 0 on failure. */
uint32_t private_access_own_user(void);
uint32_t private_access_owner(HANDLE object);

#endif
