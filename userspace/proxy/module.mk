# SPDX-License-Identifier: GPL-2.0-or-later

# For b64_ntop().
LDLIBS += -lresolv
