#include "profiler/secrets/rules.h"

#include "profiler/secrets/named_value.h"
#include "profiler/secrets/shapes.h"

#define NAME(word, level)                                                                          \
  { .anchor = (word), .apply = named_value_mask, .certainty = (level) }
#define TOKEN(prefix, size, punctuation)                                                           \
  { .anchor = (prefix), .apply = shapes_mask_token, .least_size = (size), .detail = (punctuation) }
#define COMMAND(name, option)                                                                      \
  { .anchor = (name), .apply = shapes_mask_option, .detail = (option) }
#define CALL(name)                                                                                 \
  { .anchor = (name), .apply = shapes_mask_last_argument }

const struct secret_rule secret_rules[] = {
    NAME("password", CERTAINTY_SURE),
    NAME("passwd", CERTAINTY_SURE),
    NAME("passphrase", CERTAINTY_SURE),
    NAME("passcode", CERTAINTY_SURE),
    NAME("secret", CERTAINTY_SURE),
    NAME("authorization", CERTAINTY_SURE),
    NAME("token", CERTAINTY_LIKELY),
    NAME("pass", CERTAINTY_LIKELY),
    NAME("pwd", CERTAINTY_LIKELY),
    NAME("pw ", CERTAINTY_LIKELY), /* Too short for an anchor without what follows it. */
    NAME("pw=", CERTAINTY_LIKELY),
    NAME("pw\"", CERTAINTY_LIKELY),
    NAME("pw'", CERTAINTY_LIKELY),
    NAME("auth", CERTAINTY_POSSIBLE),
    NAME("bearer", CERTAINTY_LIKELY),
    NAME("cookie", CERTAINTY_LIKELY),
    NAME("credential", CERTAINTY_LIKELY),
    NAME("creds", CERTAINTY_LIKELY),
    NAME("jwt", CERTAINTY_LIKELY),
    NAME("key", CERTAINTY_POSSIBLE),
    NAME("salt", CERTAINTY_POSSIBLE),
    NAME("sessionid", CERTAINTY_POSSIBLE),
    NAME("sig", CERTAINTY_REMOTE),
    NAME("signature", CERTAINTY_REMOTE),

    {.anchor = "://", .apply = shapes_mask_url},
    {.anchor = "private key", .apply = shapes_mask_private_key},

    TOKEN("AKIA", 16, ""), /* AWS */
    TOKEN("ASIA", 16, ""),
    TOKEN("AIza", 30, "_-"), /* Google */
    TOKEN("GOCSPX-", 20, "_-"),
    TOKEN("ya29.", 20, "_-."),
    TOKEN("ghp_", 20, ""), /* GitHub */
    TOKEN("gho_", 20, ""),
    TOKEN("ghr_", 20, ""),
    TOKEN("ghs_", 20, ""),
    TOKEN("ghu_", 20, ""),
    TOKEN("github_pat_", 20, "_"),
    TOKEN("glpat-", 20, "_-."), /* GitLab */
    TOKEN("hf_", 30, ""),       /* Hugging Face */
    TOKEN("npm_", 30, ""),
    TOKEN("pypi-", 40, "_-"),
    TOKEN("dapi", 32, ""),     /* Databricks */
    TOKEN("dop_v1_", 32, ""),  /* DigitalOcean */
    TOKEN("hvs.", 24, "_-"),   /* Vault */
    TOKEN("SG.", 40, "_-."),   /* SendGrid */
    TOKEN("sk-", 20, "_-"),    /* OpenAI, Anthropic and others */
    TOKEN("sk_live_", 10, ""), /* Stripe */
    TOKEN("sk_test_", 10, ""),
    TOKEN("rk_live_", 10, ""),
    TOKEN("whsec_", 20, ""),
    TOKEN("xoxa-", 10, "-"), /* Slack */
    TOKEN("xoxb-", 10, "-"),
    TOKEN("xoxp-", 10, "-"),
    TOKEN("xoxr-", 10, "-"),
    TOKEN("xoxs-", 10, "-"),
    TOKEN("xapp-", 10, "-"),
    TOKEN("hooks.slack.com/services/", 20, "/"),
    TOKEN("discord.com/api/webhooks/", 20, "/_-"),
    TOKEN("eyJ", 30, "_-."), /* A JSON Web Token */
    TOKEN("Bearer ", 8, "_-.+/=~"),

    /* An option that ends in a space may have its value in the next word. One that ends in a colon
     * takes USER:PASSWORD. */
    COMMAND("mysql", "-p"),
    COMMAND("mariadb", "-p"),
    COMMAND("mongo", "-p "),
    COMMAND("sshpass", "-p "),
    COMMAND("docker", "login -p "),
    COMMAND("redis-cli", "-a "),
    COMMAND("sqlcmd", "-P "),
    COMMAND("curl", "-u:"),
    COMMAND("curl", "--user:"),

    CALL("login("),
    CALL("BasicAuth("),
    CALL("DigestAuth("),
    CALL("set_password("),
    CALL("SecretStr("),
};

const size_t secret_rule_count = sizeof(secret_rules) / sizeof(secret_rules[0]);

const char secret_words_before_key[] =
    " access account admin api app auth client consumer crypto decryption deploy encryption fernet "
    "hmac jwt licence license master private secret service shared sign signing subscription ";

const char secret_words_harmless_before[] =
    " allow ask bos cache cls disable enable end eos first foreign forward group has idempotency "
    "index is last mask max min next no num pad partition per primary pub public require row "
    "second "
    "sep skip sort special start stop unk use with without ";

const char secret_words_harmless_after[] =
    " algorithm arg arn attr backend chars class cmd column command count dir enabled endpoint env "
    "error expiry fd field file filename flag folder format header help id ids index kind label "
    "len "
    "length limit location manager max message method min mode msg name names option param path "
    "pattern policy prefix prompt provider re regex required scheme size source stdin suffix "
    "template timeout ttl type uri url user username var version ";

const char secret_words_of_prose[] = " and argument flag for if is must option options or to with ";
