/* In these tables, what must be masked stands between « and ». All else must be kept. */
#include <stdio.h>
#include <stdlib.h>

#include "profiler/secrets/masker.h"
#include "profiler/secrets/rules.h"
#include "tests/unit/format/testing.h"

#define COUNT(table) (sizeof(table) / sizeof((table)[0]))
#define BODY "a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7H8i9J0"

enum {
  TEXT_SIZE = 1024
};

static const char *const secret_source[] = {
    "password = os.getenv(\"X\") or \"«abc»\"",
    "api_key = os.environ.get(\"S3_NAME_2\", \"«abc»\")",
    "user, password = name, \"«abc»\"",
    "password = \"«abc»\" if live else \"«def»\"",
    "SECRET_KEY = bytes.fromhex(\"«00ff00ff00»\")",
    "API_KEYS = {\"service2\": \"«a1b2c3d4»\"}",
    "pw = \"«abc»\"",
    "{\"password\":\n    \"«abc»\"}",
    "secret = (\"«abc»\"  # first\n    \"«def»\")",
    "request.add_header(\"X-Auth-Token\", \"«abc»\")",
    "[(\"X-Auth-Token\", \"«hunter2»\"), (\"Authorization\", \"«hunter2»\")]",
    "DB_PASSWORD = \"«hunter2»\"",
    "self.api_key: str | None = '«abc»'",
    "connect(host=\"db\", password=\"«a b\\\"c»\", port=5432)",
    "connect(passwd=b\"«x»\")",
    "{\"X-Api-Key\": \"«abc»\", \"Accept\": \"text/html\"}",
    "{'Authorization': 'Bearer «abc»'}",
    "os.environ[\"PGPASSWORD\"] = \"«abc»\"",
    "os.environ.get(\"GITHUB_TOKEN\", \"«abc»\")",
    "config.get(\"password\", \"«abc»\")",
    "SECRET_KEY = (\"«one»\"\n    \"«two»\")\nx = \"y\"",
    "secret = \"\"\"«one»\n«two»\n\"\"\"\nx = \"y\"",
    "secret = \\\n    \"«one»\"",
    "auth=(\"user\", \"«hunter22»\")",
    "clientSecret = r'«abc»'",
    "PASSWORD_2 = \"«пароль»\"",
    "PASSWORD_PROD = \"«abc»\"",
    "password = «123456»",
    "STRIPE_KEY = \"«a1b2c3d4e5»\"",
    "key = \"«0123456789abcdef0123»\"",
    "if password == \"«hunter»\":",
    "run(\"PGPASSWORD=«abc» psql -h db\", shell=True)",
    "run(\"export TOKEN='«a b»'; make\")",
    "run([\"tool\", \"--password\", \"«abc»\", \"--user\", \"me\"])",
    "run(\"tool --api-key «abc» -v\")",
    "run([\"mysql\", \"-p«abc»\", \"shop\"])",
    "run([\"sshpass\", \"-p\", \"«abc»\", \"ssh\"])",
    "add_argument(\"--token\", type=str, default=\"«abc»\")",
    "\"\"\"Run with --token=«abc». Then wait.\"\"\"",
    "dsn = \"host=db password=«abc» user=me\"",
    "dsn = \"Server=db;Pwd=«abc»;Uid=me\"",
    "body = \"{\\\"password\\\": \\\"«abc»\\\"}\"",
    "body = '{\"password\": \"«abc»\"}'",
    "CONFIG = \"\"\"\nuser: me\npassword: «abc»\ntoken = «abc»\n\"\"\"",
    "# password: «hunter»",
    "# PASSWORD = \"«old»\"",
    "sql = \"CREATE USER me PASSWORD '«abc»'\"",
    "url = \"postgres://app:«p/w@ss»@db/shop\"",
    "url = \"redis://:«abc»@db:6379/0\"",
    "url = \"https://«0123456789abcdef0123»@host/1\"",
    "url = \"https://host/?page=2&access_token=«abc»&x=1\"",
    "url = \"https://host/?sig=«a1b2c3d4%3D»\"",
    "smtp.login(\"me\", \"«abc»\")",
    "HTTPBasicAuth(user, \"«abc»\")",
};

static const char *const ordinary_source[] = {
    "# The --password option is required.",
    "password = ask(host or 'localhost')",
    "token = os.environ[\"AUTH0_TOKEN\"]",
    "connect(password=word, host=\"database2\")",
    "password = data.decode(\"utf-8\")",
    "token = next(tokens)",
    "password = os.environ[\"X\"]",
    "password = os.environ.get(\"PASSWORD\")",
    "password = getpass(\"Password: \")",
    "password = input(\"password=\") + \"x\"",
    "connect(user=user, password=password, token=self.token)",
    "def login(password: str, token: str | None = None):",
    "sorted(names, key=len)",
    "load(tokenizer=\"bert\", max_tokens=100, pad_token=\"<pad>\", eos_token=\"end\")",
    "run(\"tool --max-tokens=100 --password-file /run/x --no-password db\")",
    "password = \"\"",
    "password = None",
    "PASSWORD_FILE = \"secrets.txt\"",
    "token_type = \"bearer\"",
    "sort_key = \"column_12\"",
    "item = {\"key\": \"name\", \"author\": \"Ann Smith 2\"}",
    "fields = [\"username\", \"password\", \"email\"]",
    "if name in (\"password\", \"secret\"):",
    "if token == \"else\":",
    "token = \"(\"",
    "headers = {\"Authorization\": f\"Bearer {token}\"}",
    "url = f\"postgres://{user}:{password}@db/shop\"",
    "url = \"http://localhost:8080/users/@me\"",
    "url = \"ssh://git@host:22/repo\"",
    "line = \"password=%s\" % password",
    "line = \"password=\" + password + \"&user=me\"",
    "run(\"PGPASSWORD=$PGPASSWORD psql\")",
    "raise ValueError(\"bad token: not a number\")",
    "# token: the next word of the input",
    "bypass = \"always\"",
    "from hub import hf_hub_download_with_retries_and_more",
    "name = \"task-queue-of-the-second-worker-2\"",
    "if line.startswith(\"-----BEGIN PRIVATE\" \" KEY-----\"):",
};

/* A bar ends an argument. */
static const char *const command_lines[] = {
    "python|job.py|--token=«a b»|--max-tokens=100|--key=name",
    "python|job.py|--password|«a b»|input.txt",
    "python|job.py|--password|--verbose|--tokenizer|bert",
    "python|job.py|db.password=«abc»|-Dapi.secret=«abc»",
    "env|AWS_SECRET_ACCESS_KEY=«abc»|PWD=/home/me|make",
    "sh|-c|PGPASSWORD=«abc» sleep .5; true",
    "bash|-ec|tool --secret \"«a b»\" && TOKEN=«abc» make",
    "sh|-c|true|postgres://app:«abc»@localhost/shop",
    "python|-c|token = next(t); f(password=word, secret='«abc»')",
    "curl|-H|Authorization: Bearer «abc»|-H|Cookie: «a=b; c=d»|-u|me:«abc»",
    "sh|-c|curl -H 'X-Api-Key: «abc»' -u me:«abc» 'http://h/?token=«abc»&a=b'",
    "mysql|-u|me|-p«abc»|shop",
    "mysql|-p|shop",
    "docker|login|-u|me|-p|«abc»",
    "docker|run|-p|80:80|image",
    "python|job.py|--config|{\"password\": \"«abc»\", \"n\": 1}",
    "worker --token=«abc» --queue=mail",
    "pytest|tests/test_auth.py::test_password|-k|token",
};

static struct record_bytes *text_of(struct record *record) {
  if (record->type == RECORD_SOURCE) {
    return &record->source.text;
  }
  return record->type == RECORD_PROCESS ? &record->process.argv : &record->function.name;
}

static void assert_becomes(struct masker *masker, struct record record, const char *input,
                           const char *expected) {
  size_t size = strlen(input);
  char *text = malloc(size); /* Of the exact size, so that a sanitizer sees a read beyond it. */
  char result[TEXT_SIZE] = "";
  assert_non_null(text);
  for (size_t i = 0; i < size; i++) {
    text[i] = (char)(input[i] == '|' && record.type == RECORD_PROCESS ? 0 : input[i]);
  }
  *text_of(&record) = (struct record_bytes){text, size};
  assert_true(masker_mask(masker, &record));
  struct record_bytes masked = *text_of(&record);
  for (size_t i = 0; i < masked.size; i++) {
    result[i] = (char)(masked.data[i] == '\0' ? '|' : masked.data[i]);
  }
  free(text);
  assert_string_equal(result, expected);
}

static void check(enum record_type type, const char *marked) {
  char input[TEXT_SIZE] = "";
  char expected[TEXT_SIZE] = "";
  size_t input_size = 0;
  size_t expected_size = 0;
  for (bool is_secret = false; *marked != '\0'; marked++) {
    if (strncmp(marked, is_secret ? "»" : "«", strlen("«")) == 0) {
      is_secret = !is_secret;
      marked += strlen("«") - 1;
      for (int i = 0; is_secret && i < 3; i++) {
        expected[expected_size++] = '*';
      }
      continue;
    }
    input[input_size++] = *marked;
    if (!is_secret) {
      expected[expected_size++] = *marked;
    }
  }
  struct masker masker = {0};
  assert_becomes(&masker, (struct record){.type = type}, input, expected);
  masker_free(&masker);
  assert_becomes(&masker, (struct record){.type = type}, expected, expected);
  masker_free(&masker);
}

static void secrets_in_source_are_masked(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT(secret_source); i++) {
    check(RECORD_SOURCE, secret_source[i]);
  }
}

static void ordinary_source_is_kept(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT(ordinary_source); i++) {
    check(RECORD_SOURCE, ordinary_source[i]);
  }
}

static void command_lines_lose_only_their_secrets(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT(command_lines); i++) {
    check(RECORD_PROCESS, command_lines[i]);
  }
}

static void labels_lose_only_their_secrets(void **state) {
  (void)state;
  check(RECORD_FUNCTION, "test_db.py::test_open[mysql://me:«abc»@db]");
  check(RECORD_FUNCTION, "test_db.py::test_open[password=«abc»]");
  check(RECORD_FUNCTION, "test_auth.py::TestToken::test_password[short]");
}

static void every_token_is_masked_wherever_it_stands(void **state) {
  (void)state;
  assert_true(secret_rule_count <= UINT8_MAX); /* The masker's index numbers them in a byte. */
  for (size_t i = 0; i < secret_rule_count; i++) {
    char text[TEXT_SIZE];
    if (secret_rules[i].least_size > 0) {
      (void)snprintf(text, sizeof(text), "use('%s«" BODY "»')", secret_rules[i].anchor);
      check(RECORD_SOURCE, text);
      check(RECORD_PROCESS, text);
    }
  }
}

static void private_keys_are_masked_even_in_part(void **state) {
  (void)state;
  static const char *const forms[][3] = {
      {"x = '''-----BEGIN RSA", "\n«" BODY "»\n«abc=»\n-----END RSA", "'''\ny = 1234\n"},
      {"x = '-----BEGIN", "\\n«" BODY "»\\n«abc=»\\n-----END", "\\n'"},
      {"«" BODY "»\n«abc=»\n-----END", "\n-----BEGIN", "\n«" BODY "»\n"},
  };
  for (size_t i = 0; i < COUNT(forms); i++) {
    char text[TEXT_SIZE];
    const char *fence = " PRIVATE KEY-----";
    (void)snprintf(text, sizeof(text), "%s%s%s%s%s", forms[i][0], fence, forms[i][1], fence,
                   forms[i][2]);
    check(RECORD_SOURCE, text);
  }
}

static struct record lines_from(uint64_t file, uint64_t line) {
  return (struct record){.type = RECORD_SOURCE, .source = {.file = file, .first_line = line}};
}

static void a_string_is_followed_from_block_to_block(void **state) {
  (void)state;
  struct masker masker = {0};
  assert_becomes(&masker, lines_from(1, 1), "secret = '''\none\n", "secret = '''\n***\n");
  assert_becomes(&masker, lines_from(1, 3), "two\n", "***\n");
  assert_becomes(&masker, lines_from(2, 4), "other\n", "other\n");
  assert_true(masker_precede(&masker, 1, 9, record_text("secret = '''\n")));
  assert_becomes(&masker, lines_from(1, 9), "end'''\nwork()\n", "***'''\nwork()\n");
  masker_free(&masker);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(secrets_in_source_are_masked),
      cmocka_unit_test(ordinary_source_is_kept),
      cmocka_unit_test(command_lines_lose_only_their_secrets),
      cmocka_unit_test(labels_lose_only_their_secrets),
      cmocka_unit_test(every_token_is_masked_wherever_it_stands),
      cmocka_unit_test(private_keys_are_masked_even_in_part),
      cmocka_unit_test(a_string_is_followed_from_block_to_block),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
