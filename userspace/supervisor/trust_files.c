// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/trust_files.h"

#include <limits.h>
#include <sys/stat.h>

#include "supervisor/java_store.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define ROOTS_BYTES_MAX (16 << 20)
#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

#define ALL "all.pem"
#define OTHERS "others.pem" /* Node.js adds these to its own, and parses them at each start */
#define WGETRC "wgetrc"
#define JAVA "all.jks"

static const char *const system_files[] = {
	"/etc/ssl/certs/ca-certificates.crt",
	"/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
};

/* Each names a file of roots, outside a label and inside. */
static const struct {
	const char *name, *file;
} variables[] = {
	{ "SSL_CERT_FILE", ALL },	   { "CURL_CA_BUNDLE", ALL },
	{ "REQUESTS_CA_BUNDLE", ALL },	   { "GIT_SSL_CAINFO", ALL },
	{ "CARGO_HTTP_CAINFO", ALL },	   { "AWS_CA_BUNDLE", ALL },
	{ "NODE_EXTRA_CA_CERTS", OTHERS }, { "CODEX_CA_CERTIFICATE", ALL },
};

/* The user's own files in which a line "KEY = PATH" names one. */
static const struct {
	const char *file, *key;
} settings[] = {
	{ "~/.npmrc", "cafile" },
	{ "$CONFIG/pip/pip.conf", "cert" },
	{ "~/.pip/pip.conf", "cert" },
	{ "/etc/pip.conf", "cert" },
	{ "~/.cargo/config.toml", "cainfo" },
	{ "~/.wgetrc", "ca_certificate" },
};

/* Takes only the certificates, since such a file may also hold a key. */
static void add_certificates(struct pinfold_buffer *out, const char *path)
{
	char *text __free = pinfold_file_read(AT_FDCWD, path, ROOTS_BYTES_MAX, NULL);

	for (const char *begin, *end = text;
	     end && (begin = strstr(end, BEGIN)) && (end = strstr(begin, END));) {
		pinfold_buffer_add(out, begin, end - begin);
		pinfold_buffer_puts(out, END "\n");
	}
}

static void add_own_roots(struct pinfold_trust *trust, const char *path)
{
	char *real __free = path ? realpath(path, NULL) : NULL;

	if (real && pinfold_strv_add_unique(&trust->roots, real))
		add_certificates(&trust->others, real);
}

static void add_roots_named_in(struct pinfold_trust *trust, const struct pinfold_facts *facts,
			       const char *file, const char *key)
{
	char *place __free = pinfold_facts_substitute(facts, file);
	char *text __free = place ? pinfold_file_read(AT_FDCWD, place, ROOTS_BYTES_MAX, NULL) :
				    NULL;

	for (char *lines = text, *line; (line = strsep(&lines, "\r\n"));) {
		char name[16], value[PATH_MAX];
		char *path __free = NULL;

		if (sscanf(line, " %15[a-z_]%*[ \t=\"']%4095[^\"']", name, value) != 2 ||
		    strcmp(name, key) || !strchr("/~", *value))
			continue;
		path = pinfold_path_typed(value, pinfold_facts_get(facts, PINFOLD_FACT_HOME));
		add_own_roots(trust, path);
	}
}

static void find_roots(struct pinfold_trust *trust, const struct pinfold_facts *facts,
		       const struct pinfold_strv *env)
{
	for (size_t i = 0; i < ARRAY_SIZE(system_files) && !trust->has_system; i++) {
		char *real = realpath(system_files[i], NULL);

		trust->has_system = real;
		if (real)
			pinfold_strv_take(&trust->roots, real);
	}
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		add_own_roots(trust, pinfold_strv_value(env, variables[i].name) ?:
					     getenv(variables[i].name));
	pinfold_strv_for_each(path, &facts->values[PINFOLD_FACT_GIT_ROOTS])
		add_own_roots(trust, path);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		add_roots_named_in(trust, facts, settings[i].file, settings[i].key);
	/* Node.js has roots of its own, so it may have been pointed at the system's. */
	if (trust->has_system && getenv("NODE_EXTRA_CA_CERTS")) {
		char *real __free = realpath(getenv("NODE_EXTRA_CA_CERTS"), NULL);

		if (real && !strcmp(real, trust->roots.items[0]))
			add_certificates(&trust->others, real);
	}
}

static int save(const struct pinfold_trust *trust, const char *name,
		const struct pinfold_buffer *text)
{
	return pinfold_file_replace(trust->folder, name, 0400, text->data, text->length);
}

static int save_roots(struct pinfold_trust *trust)
{
	struct pinfold_buffer all __buffer = {}, store __buffer = {};
	char *system __free = NULL;

	if (save(trust, OTHERS, &trust->others))
		return -1;
	if (trust->has_system && !trust->others.length)
		return symlinkat(trust->roots.items[0], trust->folder, ALL);
	if (trust->has_system)
		system = pinfold_file_read(AT_FDCWD, trust->roots.items[0], ROOTS_BYTES_MAX, NULL);
	pinfold_buffer_printf(&all, "%s\n%s", system ?: "", pinfold_buffer_text(&trust->others));
	if (trust->for_java)
		pinfold_java_store_make(pinfold_buffer_text(&all), &store);
	return save(trust, ALL, &all) || (trust->for_java && save(trust, JAVA, &store)) ? -1 : 0;
}

int pinfold_trust_open(struct pinfold_trust *trust, const struct pinfold_facts *facts,
		       const struct pinfold_strv *env, struct pinfold_error *err)
{
	struct pinfold_buffer wgetrc __buffer = {};

	trust->path = pinfold_path_join(pinfold_facts_get(facts, PINFOLD_FACT_TMPDIR), ".roots");
	trust->folder = mkdir(trust->path, 0700) ?
				-1 :
				open(trust->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	find_roots(trust, facts, env);
	pinfold_buffer_printf(&wgetrc, "ca_certificate = %s/" ALL "\n", trust->path);
	if (trust->folder < 0 || save(trust, WGETRC, &wgetrc) || save_roots(trust))
		return pinfold_error_errno(err, "can't write the run's certificates to %s",
					   trust->path);
	return 0;
}

void pinfold_trust_add_variables(const struct pinfold_trust *trust, struct pinfold_strv *env)
{
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		pinfold_strv_take(env, pinfold_format("%s=%s/%s", variables[i].name, trust->path,
						      variables[i].file));
	pinfold_strv_take(env, pinfold_format("WGETRC=%s/" WGETRC, trust->path));
}

void pinfold_trust_add_npm(const struct pinfold_trust *trust, struct pinfold_strv *env)
{
	pinfold_strv_take(env, pinfold_format("npm_config_cafile=%s/" ALL, trust->path));
}

void pinfold_trust_add_java(struct pinfold_trust *trust, struct pinfold_strv *env)
{
	trust->for_java = true;
	pinfold_strv_take(env,
			  pinfold_format("JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStore='%s/" JAVA
					 "'",
					 trust->path));
}

int pinfold_trust_add_authority(struct pinfold_trust *trust, const char *certificate,
				struct pinfold_error *err)
{
	pinfold_buffer_puts(&trust->others, certificate);
	if (save_roots(trust))
		return pinfold_error_errno(err, "can't write the run's certificates to %s",
					   trust->path);
	return 0;
}

void pinfold_trust_close(struct pinfold_trust *trust)
{
	if (trust->path)
		pinfold_closep(&trust->folder);
	free(trust->path);
	pinfold_strv_clear(&trust->roots);
	pinfold_buffer_clear(&trust->others);
}
