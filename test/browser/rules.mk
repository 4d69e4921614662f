# `npm ci` in this folder installs eslint, and what the browser tests need.
ESLINT := test/browser/node_modules/.bin/eslint
LINT_TARGETS += lint-scripts

.PHONY: lint-scripts
lint-scripts:
	$(if $(wildcard $(ESLINT)),$(ESLINT) --max-warnings 0 -c test/browser/eslint.config.js analysis/html test/browser,\
	  @echo "eslint is skipped: run 'npm ci' in test/browser")
