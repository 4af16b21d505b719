/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What git would do with the address of a repository. */
#ifndef PINFOLD_GIT_URL_H
#define PINFOLD_GIT_URL_H

enum pinfold_git_url {
	PINFOLD_GIT_URL_UNSAFE, /* it may name a helper, or reach ssh or a shell as more than a host */
	PINFOLD_GIT_URL_NETWORK,
	PINFOLD_GIT_URL_LOCAL, /* a push runs the hooks that are there, on this machine */
};

enum pinfold_git_url pinfold_git_url_classify(const char *url);

#endif
