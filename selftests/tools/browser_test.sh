#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 2400
#
# Headless Chromium raises no false alarm, by itself or from Playwright's cache.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

PATH=$TOOLS/npm/bin:$PATH
PLAYWRIGHT=$TOOLS/npm/lib/node_modules/playwright-core
install_debian chromium

add_page() {
	echo '{}' | save package.json
	echo '<script>document.write(6 * 7)</script>' | save page.html
}

everyday 'Chromium renders a page' add_page '
	chromium --headless --disable-gpu --dump-dom page.html' '
	printed "</script>.*42"'

# Playwright's own build can't be downloaded here, so Debian's takes its place in the cache.
everyday 'Playwright finds the browser that it installed outside' '
	add_page
	revision=$(jq -r ".browsers[] | select(.name == \"chromium-headless-shell\").revision" $PLAYWRIGHT/browsers.json)
	shell=~/.cache/ms-playwright/chromium_headless_shell-$revision/chrome-headless-shell-linux64/chrome-headless-shell
	printf "#!/bin/sh\nexec /usr/lib/chromium/chromium \"\$@\"\n" | save $shell; chmod +x $shell
	save test.js <<<"require(\"$PLAYWRIGHT\").chromium.launch({timeout: 0}).then(async browser => {
		const page = await browser.newPage();
		await page.goto(\"file://$PWD/page.html\", {timeout: 0});
		console.log(await page.innerText(\"body\", {timeout: 0}));
		await browser.close(); })"' '
	node test.js' '
	printed "^42"'

end
