// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/authority.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define DAY_SECONDS (24 * 3600L)
#define LIFETIME_DAYS 365

PINFOLD_DEFINE_CLEANUP(X509 *, X509_free)
PINFOLD_DEFINE_CLEANUP(EVP_PKEY *, EVP_PKEY_free)
PINFOLD_DEFINE_CLEANUP(BIO *, BIO_free)

struct extension {
	int nid;
	const char *value;
};

EVP_PKEY *pinfold_authority_make_key(void)
{
	return EVP_EC_gen("P-256");
}

/* Python asks for both key identifiers. Without an @issuer, the certificate signs itself. */
static X509 *make(const char *title, EVP_PKEY *key, const struct extension *extensions,
		  X509 *issuer, EVP_PKEY *issuer_key)
{
	X509 *certificate __cleanup(X509_freep) = pinfold_must(X509_new());
	X509_NAME *subject = X509_get_subject_name(certificate);
	uint64_t serial;
	char *name __free = NULL;
	X509V3_CTX context;

	arc4random_buf(&serial, sizeof(serial));
	name = pinfold_format("%s %016llx", title, (unsigned long long)serial);
	issuer = issuer ?: certificate;
	if (!key || !X509_set_version(certificate, X509_VERSION_3) ||
	    !ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) ||
	    !X509_NAME_add_entry_by_NID(subject, NID_organizationName, MBSTRING_ASC,
					(unsigned char *)name, -1, -1, 0) ||
	    !X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) ||
	    !X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) ||
	    !X509_gmtime_adj(X509_getm_notAfter(certificate), LIFETIME_DAYS * DAY_SECONDS) ||
	    !X509_set_pubkey(certificate, key))
		return NULL;
	X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
	for (; extensions->value; extensions++) {
		X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, extensions->nid,
								extensions->value);
		bool added = extension && X509_add_ext(certificate, extension, -1);

		X509_EXTENSION_free(extension);
		if (!added)
			return NULL;
	}
	return X509_sign(certificate, issuer_key, EVP_sha256()) ? pinfold_take(certificate) : NULL;
}

static json_t *take_text(BIO *memory)
{
	char *data;
	long length = BIO_get_mem_data(memory, &data);
	json_t *text = json_stringn(data, length);

	(void)BIO_reset(memory);
	return text;
}

/* A name's constraint also takes in the names beneath it. Addresses must be ruled out apart. */
static char *constrain(const json_t *names)
{
	struct pinfold_buffer text = {};

	pinfold_buffer_puts(&text, "critical,excluded;IP:0.0.0.0/0.0.0.0,excluded;IP:::/::");
	pinfold_json_for_each_string(name, names)
		pinfold_buffer_printf(&text, ",permitted;DNS:%s", name);
	return pinfold_buffer_take(&text);
}

json_t *pinfold_authority_make(json_t *names)
{
	EVP_PKEY *key __cleanup(EVP_PKEY_freep) = pinfold_authority_make_key();
	BIO *memory __cleanup(BIO_freep) = pinfold_must(BIO_new(BIO_s_mem()));
	char *constraints __free = constrain(names);
	const struct extension extensions[] = {
		{ NID_basic_constraints, "critical,CA:TRUE,pathlen:0" },
		{ NID_key_usage, "critical,keyCertSign" },
		{ NID_subject_key_identifier, "hash" },
		{ NID_name_constraints, constraints },
		{},
	};
	X509 *certificate __cleanup(X509_freep) = make("Pinfold run", key, extensions, NULL, key);
	json_auto_t *text = NULL;

	if (!json_array_size(names) || !certificate || !PEM_write_bio_X509(memory, certificate))
		return NULL;
	text = take_text(memory);
	if (!PEM_write_bio_PrivateKey(memory, key, NULL, NULL, 0, NULL, NULL))
		return NULL;
	return json_pack("{sO sO so}", "names", names, "certificate", text, "key",
			 take_text(memory));
}

bool pinfold_authority_covers(const json_t *authority, const char *name)
{
	pinfold_json_for_each_string(own, json_object_get(authority, "names"))
		if (!strcmp(name, own) ||
		    (pinfold_text_ends(name, own) && name[strlen(name) - strlen(own) - 1] == '.'))
			return true;
	return false;
}

static BIO *open_text(const json_t *authority, const char *key)
{
	return pinfold_must(BIO_new_mem_buf(pinfold_json_string(authority, key), -1));
}

X509 *pinfold_authority_issue(const json_t *authority, const char *name, EVP_PKEY *key)
{
	BIO *issuer_text __cleanup(BIO_freep) = open_text(authority, "certificate");
	BIO *key_text __cleanup(BIO_freep) = open_text(authority, "key");
	X509 *issuer __cleanup(X509_freep) = PEM_read_bio_X509(issuer_text, NULL, NULL, NULL);
	EVP_PKEY *issuer_key __cleanup(EVP_PKEY_freep) = PEM_read_bio_PrivateKey(key_text, NULL,
										 NULL, NULL);
	char *alternative __free = pinfold_format("DNS:%s", name);
	const struct extension extensions[] = {
		{ NID_basic_constraints, "critical,CA:FALSE" },
		{ NID_key_usage, "critical,digitalSignature" },
		{ NID_ext_key_usage, "serverAuth" },
		{ NID_subject_key_identifier, "hash" },
		{ NID_authority_key_identifier, "keyid:always" },
		{ NID_subject_alt_name, alternative },
		{},
	};

	return issuer && issuer_key ? make("Pinfold proxy", key, extensions, issuer, issuer_key) :
				      NULL;
}
