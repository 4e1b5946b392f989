#include "profiler/system/windows/private_access.h"

#include "profiler/format/hash.h"

static PSID find_user(struct private_access *access) {
  HANDLE token;
  DWORD size;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
    return NULL;
  }
  bool is_read = GetTokenInformation(token, TokenUser, &access->user, sizeof(access->user), &size);
  CloseHandle(token);
  return is_read ? access->user.token.User.Sid : NULL;
}

bool private_access_init(struct private_access *access) {
  SECURITY_DESCRIPTOR *descriptor = &access->descriptor;
  access->attributes = (SECURITY_ATTRIBUTES){.nLength = sizeof(access->attributes),
                                             .lpSecurityDescriptor = descriptor};
  PSID user = find_user(access);
  /* The owner is set explicitly, since an administrator's objects would otherwise belong to the
   * Administrators group. */
  return user != NULL && InitializeAcl(&access->list.head, sizeof(access->list), ACL_REVISION) &&
         AddAccessAllowedAce(&access->list.head, ACL_REVISION, GENERIC_ALL, user) &&
         InitializeSecurityDescriptor(descriptor, SECURITY_DESCRIPTOR_REVISION) &&
         SetSecurityDescriptorOwner(descriptor, user, FALSE) &&
         SetSecurityDescriptorDacl(descriptor, TRUE, &access->list.head, FALSE) &&
         SetSecurityDescriptorControl(descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
}

static uint32_t number_of(PSID user) {
  return user != NULL ? (uint32_t)hash_bytes(0, user, GetLengthSid(user)) | 1 : 0;
}

uint32_t private_access_own_user(void) {
  struct private_access access;
  return number_of(find_user(&access));
}

uint32_t private_access_owner(HANDLE object) {
  union {
    SECURITY_DESCRIPTOR head;
    char room[sizeof(SECURITY_DESCRIPTOR) + SECURITY_MAX_SID_SIZE];
  } descriptor;
  DWORD size;
  PSID owner = NULL;
  BOOL is_default;
  if (GetKernelObjectSecurity(object, OWNER_SECURITY_INFORMATION, &descriptor, sizeof(descriptor),
                              &size)) {
    (void)GetSecurityDescriptorOwner(&descriptor, &owner, &is_default);
  }
  return number_of(owner);
}
