/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The JSON file in which an agent keeps its login. @login is the "login" of a credential, whose
 * values are the key paths in that file.
 */
#ifndef PINFOLD_CREDENTIALS_LOGIN_FILE_H
#define PINFOLD_CREDENTIALS_LOGIN_FILE_H

#include <jansson.h>
#include <stdbool.h>

#define PINFOLD_LOGIN_BYTES_MAX (16 << 20)
#define PINFOLD_RENEWAL_SECONDS 30 /* for the server to answer one */

/* The keys of @login that name a secret, up to a NULL. */
extern const char *const pinfold_login_secrets[];

/*
 * Returns the object that holds the last key of @path, or NULL, and points @key at that key. In the
 * keys before it, a backslash makes a dot plain, and a number is an index of an array.
 */
json_t *pinfold_login_parent(json_t *content, const char *path, const char **key);
/* The same, whether that is an object or not. */
json_t *pinfold_login_container(json_t *content, const char *path, const char **key);

/* Returns the new key path of @key beneath @key_path. */
char *pinfold_login_key_path(const char *key_path, const char *key);

/* The text in @content that the key @kind of @login names, or NULL. */
const char *pinfold_login_text(const json_t *login, json_t *content, const char *kind);

/* The same for a secret. A login with a "url" has none once its place holds another server's. */
const char *pinfold_login_secret(const json_t *login, json_t *content, const char *kind);

/* The name of that secret's placeholder. Several logins may go to one host, so each has its path. */
const char *pinfold_login_secret_name(const json_t *login, const char *kind);

bool pinfold_login_has_secret(const json_t *login, json_t *content);

/* Takes over @value. Does nothing unless @login has the key @kind. */
void pinfold_login_set(const json_t *login, json_t *content, const char *kind, json_t *value);

/* Returns the content of the file at @path, or NULL. */
json_t *pinfold_login_load(const char *path);
/* The same, but NULL unless it has one of the secrets. */
json_t *pinfold_login_read(const json_t *login, const char *path);

/* Follows a link at @path. Returns 0, or -1 with errno set. */
int pinfold_login_write(const char *path, const json_t *content);

/* Puts placeholders in place of the secrets. */
void pinfold_login_mask(const json_t *login, json_t *content);

/* Takes all that @login names from @original, so that only the proxy ever changes those. */
void pinfold_login_unmask(const json_t *login, json_t *content, json_t *original);

/*
 * Takes the lock beside the file, which Codex also takes to renew. Returns a descriptor that holds
 * it, or -1 with errno set: to EWOULDBLOCK if another process has it.
 */
int pinfold_login_lock(const char *path);

#endif
