# The editor's page. CMake installs its packages and builds it (src/server/CMakeLists.txt).

WEB_TOOLS := cd web && PATH="$(CURDIR)/web/node_modules/.bin:$$PATH"

.PHONY: page browser lint-web format-web test-web bench-web

page: configure
	cmake --build $(BUILD) --target pqflow_page

browser:
	@type -P "$${CHROMIUM:-chromium}" > /dev/null || { echo "The editor's tests need Chromium. Install it, as with" \
	  "'sudo apt-get install chromium', or set CHROMIUM to the program." >&2; exit 1; }

lint: lint-web
lint-web: page
	$(WEB_TOOLS) prettier --check --log-level warn .
	$(WEB_TOOLS) tsc
	$(WEB_TOOLS) eslint

format: format-web
format-web: page
	$(WEB_TOOLS) prettier --write --log-level warn .

suites: test-web
test-web: browser build servers
	node --test --test-concurrency=2 --test-reporter=spec "web/tests/*.test.js"

bench: bench-web
bench-web: browser build
	python bench/editor.py
