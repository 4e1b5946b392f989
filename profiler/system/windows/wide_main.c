/* The start of a command, which gives its `main` the arguments in UTF-8. A manifest could ask for
 * that code page, but in profpython it would change Python's locale encoding too. */
#include <stdlib.h>

#include "profiler/system/windows/wide_text.h"

int main(int count, char **arguments);
int wmain(int count, wchar_t **arguments);

int wmain(int count, wchar_t **arguments) {
  char **texts = wide_text_arguments(count, arguments);
  return texts != NULL ? main(count, texts) : EXIT_FAILURE;
}
