// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/contexts.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "intercept/authority.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"

#define ROOTS_BYTES_MAX (16 << 20)
#define SITES_MAX 256

struct pinfold_tls_site {
	char *name;
	SSL_CTX *inward;
	SSL_SESSION *session; /* the latest with the real server */
};

static const unsigned char protocols[] = "\x08http/1.1\x08http/1.0";

void pinfold_tls_contexts_read_roots(struct pinfold_tls_contexts *contexts, const json_t *paths)
{
	if (contexts->roots.count)
		return;
	pinfold_json_for_each_string(path, paths) {
		char *text = pinfold_file_read(AT_FDCWD, path, ROOTS_BYTES_MAX, NULL);

		if (text)
			pinfold_strv_take(&contexts->roots, text);
	}
}

static SSL_CTX *make_context(const SSL_METHOD *method)
{
	SSL_CTX *context = pinfold_must(SSL_CTX_new(method));

	SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
	/* HTTP frames its own bodies, and many servers close without saying so. */
	SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
	return context;
}

static struct pinfold_tls_site *find_site(struct pinfold_tls_contexts *contexts, const char *name)
{
	for (size_t i = 0; name && i < contexts->count; i++)
		if (!strcmp(contexts->sites[i].name, name))
			return &contexts->sites[i];
	return NULL;
}

static void drop_sites(struct pinfold_tls_contexts *contexts)
{
	for (size_t i = 0; i < contexts->count; i++) {
		free(contexts->sites[i].name);
		SSL_CTX_free(contexts->sites[i].inward);
		SSL_SESSION_free(contexts->sites[i].session);
	}
	contexts->count = 0;
}

/* With a wildcard among the hosts, a label chooses how many there are. */
static struct pinfold_tls_site *get_site(struct pinfold_tls_contexts *contexts, const char *name)
{
	struct pinfold_tls_site *site = find_site(contexts, name);

	if (site)
		return site;
	if (contexts->count == SITES_MAX)
		drop_sites(contexts);
	site = pinfold_append(contexts->sites, contexts->count);
	site->name = pinfold_strdup(name);
	return site;
}

static int keep_session(SSL *ssl, SSL_SESSION *session)
{
	struct pinfold_tls_site *site =
		find_site(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)),
			  SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name));

	if (site) {
		SSL_SESSION_free(site->session);
		site->session = session;
	}
	return !!site;
}

static void add_roots(X509_STORE *store, const char *text)
{
	BIO *memory = pinfold_must(BIO_new_mem_buf(text, -1));

	for (X509 *root; (root = PEM_read_bio_X509_AUX(memory, NULL, NULL, NULL)); X509_free(root))
		X509_STORE_add_cert(store, root);
	ERR_clear_error();
	BIO_free(memory);
}

static SSL_CTX *make_outward(struct pinfold_tls_contexts *contexts)
{
	SSL_CTX *context = make_context(TLS_client_method());

	pinfold_strv_for_each(text, &contexts->roots)
		add_roots(SSL_CTX_get_cert_store(context), text);
	SSL_CTX_set_default_verify_dir(context);
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
	SSL_CTX_set_alpn_protos(context, protocols, 1 + protocols[0]);
	SSL_CTX_set_app_data(context, contexts);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
	SSL_CTX_sess_set_new_cb(context, keep_session);
	return context;
}

SSL *pinfold_tls_contexts_to_server(struct pinfold_tls_contexts *contexts, const char *name)
{
	struct pinfold_tls_site *site = get_site(contexts, name);
	SSL *ssl;

	contexts->outward = contexts->outward ?: make_outward(contexts);
	ssl = pinfold_must(SSL_new(contexts->outward));
	SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
	if (SSL_set_tlsext_host_name(ssl, name) && SSL_set1_host(ssl, name) &&
	    SSL_set_session(ssl, site->session))
		return ssl;
	SSL_free(ssl);
	return NULL;
}

static int choose_protocol(SSL *ssl __maybe_unused, const unsigned char **chosen,
			   unsigned char *length, const unsigned char *offered, unsigned int size,
			   void *data __maybe_unused)
{
	return SSL_select_next_proto((unsigned char **)chosen, length, protocols,
				     sizeof(protocols) - 1, offered,
				     size) == OPENSSL_NPN_NEGOTIATED ?
		       SSL_TLSEXT_ERR_OK :
		       SSL_TLSEXT_ERR_ALERT_FATAL;
}

static SSL_CTX *make_inward(struct pinfold_tls_contexts *contexts, const char *name)
{
	SSL_CTX *context = make_context(TLS_server_method());
	X509 *certificate = NULL;
	json_t *authority;
	size_t i;

	contexts->key = contexts->key ?: pinfold_authority_make_key();
	json_array_foreach(contexts->authorities, i, authority)
		if (!certificate && pinfold_authority_covers(authority, name))
			certificate = pinfold_authority_issue(authority, name, contexts->key);
	SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
	SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
	SSL_CTX_set_num_tickets(context, 1);
	if (!certificate || !SSL_CTX_use_cert_and_key(context, certificate, contexts->key, NULL, 1))
		SSL_CTX_free(pinfold_take(context));
	X509_free(certificate);
	return context;
}

SSL *pinfold_tls_contexts_to_client(struct pinfold_tls_contexts *contexts, const char *name)
{
	struct pinfold_tls_site *site = get_site(contexts, name);

	site->inward = site->inward ?: make_inward(contexts, name);
	return site->inward ? SSL_new(site->inward) : NULL;
}

void pinfold_tls_contexts_clear(struct pinfold_tls_contexts *contexts)
{
	drop_sites(contexts);
	free(contexts->sites);
	pinfold_strv_clear(&contexts->roots);
	SSL_CTX_free(contexts->outward);
	EVP_PKEY_free(contexts->key);
	*contexts = (struct pinfold_tls_contexts){};
}
