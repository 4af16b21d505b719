/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of the page, as strings. */
#ifndef PINFOLD_REPORT_PAGE_H
#define PINFOLD_REPORT_PAGE_H

extern const char pinfold_page_html[], pinfold_page_css[], pinfold_page_js[];

#endif
