/* An empty library under libpython's name, at the end of the launcher's search path. If the real
 * one is removed the launcher still loads, and can say to reinstall. */
extern const char profpython_absent_libpython;
const char profpython_absent_libpython = 0;
